// A script must not find Furrow in a variable that names a runtime's one tracer, or its
// ${NAME:=DEFAULT} would lose its default. So an interpreter holds such a variable under another
// name, and the programs that it starts get it back unless the script has set its own.
#pragma once

namespace furrow::preload {

// Before the program's constructors.
void hold_variables_in_interpreter();
// When a library has been opened. Python has made `os.environ` by then, and the library may be a
// runtime that looks for its tracer.
void release_variables_in_python();

// These two are safe after vfork and in a signal handler.
bool is_held(const char* entry);
// The entry that a held one stands for, or null if the environment sets that variable itself.
char* released(char* entry, char* const* environment);

}  // namespace furrow::preload
