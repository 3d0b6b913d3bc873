#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>

namespace furrow {

std::string host_name();

// That this thread or this process has used, by its clock.
uint64_t cpu_time_ns(clockid_t clock);

// From /proc/PID/stat. All is 0 for a process that is gone.
struct ProcessStatus {
  explicit ProcessStatus(pid_t pid);

  // A zombie does not count: in a container there may be nobody to reap it.
  [[nodiscard]] bool is_alive() const { return state != '\0' && state != 'Z'; }
  [[nodiscard]] bool is_stopped() const { return state == 'T'; }
  [[nodiscard]] bool is_held_by_debugger() const { return state == 't'; }

  char state = '\0';
  pid_t parent = 0;
};

}  // namespace furrow
