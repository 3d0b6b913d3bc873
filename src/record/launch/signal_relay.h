#pragma once

#include <sys/signalfd.h>
#include <sys/types.h>

#include <chrono>
#include <deque>
#include <functional>
#include <optional>

#include "base/file.h"
#include "record/launch/inheritance.h"
#include "record/launch/parent_thread.h"
#include "record/launch/terminal.h"
#include "record/launch/witness.h"
#include "trace/format/format.h"

namespace furrow::launch {

// Stands between a program and whoever started this process, so that each sees the other.
//
// A signal to this process reaches the program once. One to the whole group (Ctrl-C, a scheduler)
// gets there by itself, and is not passed on. One that the program sends to its parent goes on to
// the real parent. This process stops when the program does, and only then.
class SignalRelay {
 public:
  // From here on this process blocks every signal.
  SignalRelay();
  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;
  ~SignalRelay() { witness_.watch(0); }

  // Forks the program, with the signal state and timers that this process started with. `body` must
  // not return. Negative on failure, with errno set.
  pid_t start(const std::function<void()>& body);
  // Gives this process that state back, to start another program with.
  void restore() const { inheritance_.restore(); }

  // Readable when `follow` has work. It is also due after `timeout_ms`, unless that is negative.
  [[nodiscard]] int fd() const { return signals_.fd(); }
  [[nodiscard]] int timeout_ms() const { return terminal_.needs_watching() ? kLookEveryMs : -1; }
  int witness_fd() { return witness_.fd(); }

  // Passes signals on, reaps children, and stops for as long as the program is stopped. Returns how
  // the program ended, once it has.
  std::optional<trace::Outcome> follow();

  // For the time after the program. Reaps children, and returns whether a signal asks for an end.
  bool is_asked_to_end();

 private:
  void relay_all();
  struct Arrival {
    signalfd_siginfo info;
    pid_t branch;
    std::chrono::steady_clock::time_point due;
  };
  void take_arrivals();
  void relay(const Arrival& arrival);
  void stop_by(int signal);

  pid_t parent_;
  Inheritance inheritance_;
  File signals_;
  Witness witness_;
  Terminal terminal_;
  ParentThread parent_thread_;
  pid_t program_ = 0;
  std::deque<Arrival> arrivals_;
};

// Returns the program's exit status, or ends this process by the signal that ended it. That leaves
// no core file: the program has left its own.
int end_as(trace::Outcome outcome);

}  // namespace furrow::launch
