// What a wait for another process's file descriptors is a wait for.
#pragma once

#include <sys/types.h>

#include <span>

#include "trace/format/sample.h"

namespace furrow::sampler {

// A wait for more is judged by its first so many.
inline constexpr size_t kMostDescriptors = 16;

trace::ThreadState state_of_descriptor(pid_t pid, int descriptor);

// For whichever is ready first. With none, it is a sleep.
trace::ThreadState state_of_descriptors(pid_t pid, std::span<const int> descriptors);

// For those that an epoll instance watches.
trace::ThreadState state_of_epoll(pid_t pid, int epoll);

}  // namespace furrow::sampler
