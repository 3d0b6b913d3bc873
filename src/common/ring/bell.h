#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <ctime>

#include "common/support/keep_errno.h"

namespace furrow::ring {

// An auto-reset event on a futex: one thread sleeps until a thread of any process rings. A ring
// while it is awake cancels its next sleep, so none is missed. Corrupt bytes cost one timeout.
class Bell {
 public:
  void ring() {
    if (state_.exchange(kRung) != kAsleep) return;
    const KeepErrno keep;
    syscall(SYS_futex, &state_, FUTEX_WAKE, 1, nullptr, nullptr, 0);
  }

  // Returns false if the time ran out.
  bool sleep(long timeout_ms) { return sleep_ns(timeout_ms * 1'000'000); }

  bool sleep_ns(long timeout_ns) {
    bool timed_out = false;
    if (state_.exchange(kAsleep) != kRung) {
      const KeepErrno keep;
      const timespec timeout{timeout_ns / 1'000'000'000, timeout_ns % 1'000'000'000};
      timed_out = syscall(SYS_futex, &state_, FUTEX_WAIT, kAsleep, &timeout, nullptr, 0) != 0 &&
                  errno == ETIMEDOUT;
    }
    state_.exchange(kAwake);
    return !timed_out;
  }

 private:
  static constexpr uint32_t kAwake = 0;
  static constexpr uint32_t kAsleep = 1;
  static constexpr uint32_t kRung = 2;

  std::atomic<uint32_t> state_{kAwake};
};

}  // namespace furrow::ring
