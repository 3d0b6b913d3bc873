#include "collector/calibration.h"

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

}  // namespace furrow::collector
