#pragma once

#include <sys/types.h>

#include <map>
#include <optional>

#include "record/launch/helper.h"

namespace furrow::launch {

// A helper in the supervisor's process group, which sees what the supervisor cannot.
//
// Nothing in a signal says whether it went to a process or to its group: what the witness got too
// went to the group. And the supervisor cannot pass on SIGSTOP, or notice while it is
// stopped that the program is not. The witness looks at both, and keeps them in step.
class Witness {
 public:
  Witness();

  [[nodiscard]] pid_t pid() const { return helper_.pid(); }
  int fd() { return helper_.channel().fd(); }

  // Whether the whole group got this signal, since it was last asked. Nothing if the witness is
  // gone. `has_another`: the supervisor has got the signal again meanwhile.
  std::optional<bool> got(int signal, pid_t sender, bool has_another);
  // Whether it is still without that signal.
  bool lacks(int signal);
  // Of all signals so far, which a process that is yet to start has not got.
  void forget_signals();

  // 0 once it has ended.
  void watch(pid_t program);

  // Around a stop of the supervisor that follows one of the program.
  void expect_stop();
  void expect_no_stop();

 private:
  Helper helper_;
  std::map<int, pid_t> merged_;  // senders whose next signal the witness may have taken already
};

}  // namespace furrow::launch
