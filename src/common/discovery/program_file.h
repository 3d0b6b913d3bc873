// Whether the loader will preload a library into a program. It is safe after vfork and in a signal
// handler: it takes no lock, and writes only to the stack.
#pragma once

#include <string_view>

#include "common/text/fixed_text.h"

namespace furrow {

using ProgramPath = FixedText<1024>;

// What keeps Furrow out of a program, and what the user can do about it.
struct Obstacle {
  explicit operator bool() const { return !reason.empty(); }

  std::string_view reason;  // goes after "which"
  bool is_interpreters = false;
  // Its loader would print an error about Furrow's library. A script keeps the library all the
  // same, for the programs that it starts.
  bool is_better_without_library = false;
};

// For a script, `interpreter` gets the program that the kernel runs in its place.
Obstacle obstacle_in_file(const char* path, ProgramPath& interpreter);

}  // namespace furrow
