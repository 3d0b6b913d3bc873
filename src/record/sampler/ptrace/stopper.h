// Where perf events are forbidden, a running thread is stopped for a moment, with ptrace.
#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "base/file.h"
#include "record/sampler/ptrace/exemptions.h"
#include "record/sampler/ptrace/stopped_thread.h"
#include "record/sampler/ptrace/transfer.h"
#include "record/unwind/registers.h"

namespace furrow::sampler {

// A thread is attached only from `ask` until it has been served. A stop cuts a system call as a
// signal does, so the call is then restarted. If it had moved some of its bytes, the thread stays
// attached while it moves the rest.
//
// All calls are from one thread, of a process that blocks SIGCHLD and is no parent of the threads.
class Stopper {
 public:
  // Called while the thread cannot run its own code.
  using Visit = std::function<void(pid_t tid, const unwind::Registers&, bool was_in_kernel)>;

  explicit Stopper(std::optional<Exemptions> exemptions = Exemptions());
  // Lets all threads go.
  ~Stopper();

  // Why this machine does not allow it, as in "a seccomp filter forbids ptrace", if it does not.
  static std::optional<std::string> obstacle();

  // For a thread that has just been seen running. Returns 0, or an errno: EBUSY if it has yet to
  // answer, EAGAIN if its process is exempt, EPERM if a debugger has it.
  int ask(pid_t pid, pid_t tid);
  // Readable when `serve` has work, which keeps a thread waiting.
  [[nodiscard]] int fd() const { return child_signals_.fd(); }
  // Never waits.
  void serve(const Visit& visit);

 private:
  struct CutCall {
    StoppedThread thread;
    Transfer rest;
    bool is_in_piece = false;
  };
  struct Attached {
    pid_t pid = 0;
    bool is_asked = true;
    std::optional<CutCall> cut = {};
  };

  // Returns whether the thread is still attached.
  bool attend(pid_t tid, Attached& attached, const Visit& visit);
  // These take a stop's status, and return whether the thread has a piece of a transfer to move.
  bool begin(pid_t tid, Attached& attached, int status, const Visit& visit) const;
  bool carry_on(pid_t tid, CutCall& cut, int status) const;

  void reap_while_attaching(const std::stop_token& stop);

  std::optional<Exemptions> exemptions_;
  File child_signals_;
  std::map<pid_t, Attached> attached_;
  bool is_leaving_ = false;

  std::mutex mutex_;
  bool is_attaching_ = false;  // while it is set, the reaper may read `attached_`
  std::jthread reaper_;
};

}  // namespace furrow::sampler
