#include "collector/calibration.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <string>

#include "base/random.h"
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

uint64_t clock_identity() {
  const auto kernels_ns = [] {
    timespec now{};
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    return ring::to_ns(now);
  };
  const auto text_of = [](const char* path) {
    std::string text;
    std::getline(std::ifstream(path), text, '\0');
    return text;
  };
  const uint64_t before = kernels_ns();
  const uint64_t told = ring::monotonic_ns();
  const bool is_faked = told < before || told > kernels_ns();  // by a library such as libfaketime
  const std::string boot = text_of("/proc/sys/kernel/random/boot_id");
  if (is_faked || boot.empty()) return random_number();
  return trace::checksum(boot + text_of("/proc/self/timens_offsets"));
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
