#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace furrow {

std::string host_name();

// That this thread or this process has used, by its clock.
uint64_t cpu_time_ns(clockid_t clock);

// From /proc/PID/stat. All is 0 for a process or thread that is gone.
struct ProcessStatus {
  ProcessStatus() = default;
  explicit ProcessStatus(pid_t pid) : ProcessStatus(pid, pid) {}
  ProcessStatus(pid_t pid, pid_t tid);

  // A zombie does not count: in a container there may be nobody to reap it.
  [[nodiscard]] bool is_alive() const { return state != '\0' && state != 'Z' && state != 'X'; }
  [[nodiscard]] bool is_stopped() const { return state == 'T'; }
  [[nodiscard]] bool is_held_by_debugger() const { return state == 't'; }

  std::string name;
  char state = '\0';
  pid_t parent = 0;
  uint64_t image = 0;  // changes at exec; 0 while that is under way
};

// The lines of /proc/TID/status, as of one moment.
class StatusLines {
 public:
  explicit StatusLines(pid_t tid);
  // Empty if there is no such line.
  [[nodiscard]] std::string_view operator[](std::string_view key) const;

 private:
  std::string text_;
};

}  // namespace furrow
