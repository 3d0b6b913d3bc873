// Where perf events are forbidden, a running thread is stopped for a moment, with ptrace.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>

#include "record/unwind/registers.h"

namespace furrow::sampler {

// A thread is attached only from `ask` until it has been served. All calls are from one thread, of
// a process that blocks SIGCHLD and has no children.
class Stopper {
 public:
  // Called while the thread is stopped.
  using Visit = std::function<void(pid_t tid, const unwind::Registers&, bool was_in_kernel)>;

  // Lets all threads go.
  ~Stopper();

  // Why this machine does not allow it, as in "a seccomp filter forbids ptrace", if it does not.
  static std::optional<std::string> obstacle();

  // For a thread that has just been seen running. Returns 0, or an errno.
  int ask(pid_t pid, pid_t tid);
  // Readable when `serve` has work, which keeps a thread waiting.
  [[nodiscard]] int fd() const;
  // Never waits.
  void serve(const Visit& visit);
};

}  // namespace furrow::sampler
