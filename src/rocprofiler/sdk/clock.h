#pragma once

#include <algorithm>
#include <cstdint>

#include "common/ring/clock.h"

namespace furrow::sdk {

// CLOCK_BOOTTIME for one thread, at the cost of the CPU's counter: it asks the system at most every
// 50 us, and goes by the counter in between.
class Clock {
 public:
  // At least 2 ns after the previous reading, so that an end can be placed between the two.
  uint64_t now() {
    const Ticks elapsed = ring::read_counter() - anchor_.ticks;
    const uint64_t ns = elapsed < window_ ? anchor_.ns + (elapsed * slope_ >> 32) : ask_system();
    return last_ = std::max(ns, last_ + 2);
  }

  // Until this is called, every reading asks the system.
  static void trust_counter_if_steady();

 private:
  struct Point {
    Ticks ticks = 0;
    uint64_t ns = 0;
  };

  uint64_t ask_system();

  Point anchor_;
  Ticks window_ = 0;
  uint64_t slope_ = 0;  // ns per tick, with 32 bits of fraction
  uint64_t last_ = 0;
  Point base_;  // of the slope that is being measured
  bool slope_is_confirmed_ = false;
};

}  // namespace furrow::sdk
