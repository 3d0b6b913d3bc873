// A thread in a ptrace stop: its registers, and the system call that it is returning from.
#pragma once

#include <sys/types.h>
#include <sys/user.h>

#include <array>
#include <cstdint>
#include <optional>

namespace furrow::sampler {

// On AArch64 a call's result overwrites its first argument. The kernel keeps a copy, but shows it
// to no tracer of a thread that was stopped midway, so such a call could not be made again.
#if defined(__x86_64__)
inline constexpr bool kCanMendCalls = true;
#else
inline constexpr bool kCanMendCalls = false;
#endif

struct Call {
  long number = -1;
  std::array<uint64_t, 6> args{};
};

// From /proc/TID/status.
class SignalState {
 public:
  explicit SignalState(pid_t tid);

  // An untraced thread is not even woken by such a signal. A traced one is.
  [[nodiscard]] bool ignores(int signal) const { return (ignored_ & bit(signal)) != 0; }
  [[nodiscard]] bool has_pending() const { return pending_ != 0; }

 private:
  static uint64_t bit(int signal) { return uint64_t{1} << (signal - 1); }

  uint64_t pending_ = 0;  // and not blocked
  uint64_t ignored_ = 0;
};

// The registers as they were at one stop. What changes the thread starts from those.
class StoppedThread {
 public:
  // Nothing for a thread that has been killed, or is of another architecture.
  static std::optional<StoppedThread> read(pid_t tid);

  [[nodiscard]] const user_regs_struct& registers() const { return registers_; }
  [[nodiscard]] bool is_in_call() const { return call_number() >= 0; }
  [[nodiscard]] long call_number() const;
  [[nodiscard]] int64_t result() const;
  // Nothing unless it can be made again.
  [[nodiscard]] std::optional<Call> call() const;

  // Has the call that failed with EINTR made again, unless a signal's handler is to run first.
  void restart() const;
  // Has the thread make this call next, from the same instruction.
  void enter(const Call& call) const;
  // Has the thread go on as if its own call had returned this.
  void leave(int64_t result) const;

 private:
  explicit StoppedThread(pid_t tid) : tid_(tid) {}
  void write(user_regs_struct registers) const;

  pid_t tid_;
  user_regs_struct registers_{};
};

}  // namespace furrow::sampler
