#include "collector/calibration.h"

#include <algorithm>
#include <ctime>

#include "ring/steady_counter.h"

namespace furrow::collector {

ring::ClockKind best_clock() {
  return ring::counter_is_steady() ? ring::ClockKind::kCounter : ring::ClockKind::kSystem;
}

trace::ClockPoint calibrate(ring::ClockKind clock) {
  if (clock == ring::ClockKind::kSystem) {
    const uint64_t now = ring::monotonic_ns();
    return {now, now};
  }
  // The tightest of a few tries, since any one may be interrupted.
  trace::ClockPoint best;
  Ticks tightest = ~Ticks{0};
  for (int tries = 0; tries < 8; ++tries) {
    const Ticks before = ring::read_counter();
    const uint64_t ns = ring::monotonic_ns();
    const Ticks width = ring::read_counter() - before;
    if (width < tightest) {
      tightest = width;
      best = {before + width / 2, ns};
    }
  }
  return best;
}

trace::Cost measure_cost(ring::ClockKind clock) {
  constexpr uint64_t kReadings = 200;
  uint64_t quickest_ns = ~uint64_t{0};
  for (int tries = 0; tries < 8; ++tries) {
    const uint64_t before = ring::monotonic_ns();
    for (uint64_t count = 0; count < kReadings; ++count) static_cast<void>(ring::read_clock(clock));
    quickest_ns = std::min(quickest_ns, ring::monotonic_ns() - before);
  }
  timespec used{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
  return {quickest_ns * 1000 / kReadings,
          static_cast<uint64_t>(used.tv_sec * 1'000'000'000 + used.tv_nsec)};
}

}  // namespace furrow::collector
