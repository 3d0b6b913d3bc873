// What the traced processes measure of the time that Furrow takes to start in them.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "ring/clock.h"

namespace furrow::ring {

// Durations on the CPU's counter, whatever the recording's clock: in a new process the system's
// clock costs page faults.
struct Timings {
  // Anything longer has waited for a CPU.
  static constexpr Ticks kLongest = 1 << 20;

  void add_since(Ticks began) {
    const Ticks spent = std::min(read_counter() - began, kLongest);
    count.fetch_add(1, std::memory_order_relaxed);
    ticks.fetch_add(spent, std::memory_order_relaxed);
  }

  std::atomic<uint64_t> count;
  std::atomic<Ticks> ticks;
};

struct StartCosts {
  Timings programs;  // joining the session, after each exec
  Timings threads;   // getting tables and a ring, at each thread's first event
  std::atomic<uint64_t> forks;
};

}  // namespace furrow::ring
