#pragma once

#include "common/ring/clock.h"
#include "inprocess/support/system.h"

namespace furrow {

// For under a second. It is not a cancellation point.
inline void sleep_ns(uint64_t ns) {
  const timespec length{0, static_cast<long>(ns)};
  syscall(SYS_nanosleep, &length, nullptr);
}

inline uint64_t deadline_in(uint64_t seconds) {
  return ring::monotonic_ns() + seconds * 1'000'000'000;
}

// Polls, for a thread that may never get there. Returns whether `is_done` came true in time.
template <typename Test>
bool wait_until(uint64_t deadline_ns, Test is_done) {
  for (; !is_done(); sleep_ns(50'000)) {
    if (ring::monotonic_ns() >= deadline_ns) return false;
  }
  return true;
}

}  // namespace furrow
