// Whether a program that is about to be started will join the recording. All here is safe after
// vfork and in a signal handler: it takes no lock, and writes only to the stack.
#pragma once

#include <string_view>

#include "probe/system.h"

namespace furrow::preload {

using ProgramPath = probe::FixedText<1024>;

// What keeps Furrow out of a program, and what the user can do about it.
struct Obstacle {
  explicit operator bool() const { return !reason.empty(); }

  std::string_view reason;  // goes after "which"
  bool is_interpreters = false;
};

// Finds the file that execvp would run. Returns false if there is none.
bool search_path(const char* name, ProgramPath& found);

// Whether exec could run the file at all.
bool is_runnable(const char* path);

// For a script, `interpreter` gets the program that the kernel runs in its place.
Obstacle find_obstacle(const char* path, char* const* environment, ProgramPath& interpreter);

// Furrow's piece of LD_PRELOAD, if the program's loader would print an error about it. Else empty.
std::string_view refused_library(const Obstacle& obstacle, char* const* environment);

}  // namespace furrow::preload
