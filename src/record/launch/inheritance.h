#pragma once

#include <sys/time.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <vector>

namespace furrow::launch {

// What whoever started this process set up for the program: all that lasts through exec, but that
// a fork drops or a supervisor must change.
class Inheritance {
 public:
  // Takes it from this process, which is left with all signals blocked and no timers.
  Inheritance();

  // Gives it to the calling process. It does not allocate.
  void restore() const;

 private:
  using KernelAction = std::array<uint64_t, 4>;

  sigset_t mask_{};
  struct sigaction child_action_{};
  KernelAction thread_action_{};
  std::vector<siginfo_t> pending_;
  std::array<itimerval, 3> timers_{};
  int parent_death_signal_ = 0;
  int is_subreaper_ = 0;
};

}  // namespace furrow::launch
