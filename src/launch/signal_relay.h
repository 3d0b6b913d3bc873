#pragma once

#include <sys/types.h>

#include <csignal>

#include "base/file.h"
#include "launch/helper.h"

namespace furrow::launch {

// Makes a signal that is sent to `furrow record` reach the program once, as if it had been sent to
// the program.
//
// A signal to the whole process group (Ctrl-C, a scheduler) reaches the program by itself, and must
// not be passed on. Nothing in a signal says how it was addressed, so a helper sits in the group as
// a witness: what it got too, the program has got.
class SignalRelay {
 public:
  // From here on this process blocks every signal that would end it.
  SignalRelay();

  // Gives a forked child the signal state that this process started with.
  void restore_in_child() const;

  // Readable when there are signals.
  [[nodiscard]] int fd() const { return signals_.fd(); }
  int witness_fd() { return witness_.channel().fd(); }

  // Passes waiting signals on, if `program` is not 0. Returns whether one of them asks for an end.
  bool relay(pid_t program);

 private:
  bool witness_got(int signal);

  sigset_t original_mask_{};
  struct sigaction original_child_action_{};
  File signals_;
  Helper witness_;
};

// Ends this process by that signal, with no core file: the program has left its own.
[[noreturn]] void die_by(int signal);

}  // namespace furrow::launch
