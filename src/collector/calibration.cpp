#include "collector/calibration.h"

#include <fstream>
#include <string>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace furrow::collector {

ring::ClockKind best_clock() {
#if defined(__x86_64__)
  constexpr unsigned kPowerLeaf = 0x80000007;
  constexpr unsigned kInvariantBit = 1 << 8;
  unsigned unused = 0;
  unsigned features = 0;
  const bool invariant = __get_cpuid(kPowerLeaf, &unused, &unused, &unused, &features) != 0 &&
                         (features & kInvariantBit) != 0;
  // The kernel withdraws the counter as a clock source if it finds the CPUs out of step.
  std::ifstream sources("/sys/devices/system/clocksource/clocksource0/available_clocksource");
  bool trusted = !sources.is_open();
  for (std::string source; sources >> source;) trusted = trusted || source == "tsc";
  if (!invariant || !trusted) return ring::ClockKind::kSystem;
#endif
  return ring::ClockKind::kCounter;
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
