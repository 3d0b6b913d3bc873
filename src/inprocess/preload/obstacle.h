// Whether a program that is about to be started will join the recording. All here is safe after
// vfork and in a signal handler: it takes no lock, and writes only to the stack.
#pragma once

#include <string_view>

#include "common/discovery/program_file.h"

namespace furrow::preload {

// Finds the file that execvp would run. Returns false if there is none.
bool search_path(const char* name, ProgramPath& found);

// Whether exec could run the file at all.
bool is_runnable(const char* path);

// One in its file, as from obstacle_in_file, or in its environment.
Obstacle find_obstacle(const char* path, char* const* environment, ProgramPath& interpreter);

// Furrow's piece of LD_PRELOAD, if the program's loader would print an error about it. Else empty.
std::string_view refused_library(const Obstacle& obstacle, char* const* environment);

}  // namespace furrow::preload
