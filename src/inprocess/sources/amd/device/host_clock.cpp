#include "inprocess/sources/amd/device/host_clock.h"

#include <algorithm>

#include "common/ring/clock.h"
#include "inprocess/sources/amd/device/runtime.h"

namespace furrow::amd {
namespace {

// Keeps `lead` while readings allow it, or else work that ran back to back might seem to overlap.
template <typename Read>
void measure_lead(uint64_t& lead, Read read_ns) {
  uint64_t narrowest = UINT64_MAX;
  uint64_t best = lead;
  for (int tries = 0; tries < 3; ++tries) {
    const uint64_t before = ring::monotonic_ns();
    const uint64_t reading = read_ns();
    const uint64_t width = ring::monotonic_ns() - before;
    if (width >= narrowest) continue;
    narrowest = width;
    best = reading - lead - before <= width ? lead : reading - before - width / 2;
  }
  lead = best;
}

}  // namespace

uint64_t HostClock::to_ns(uint64_t ticks) const {
  constexpr uint64_t kGiga = 1'000'000'000;
  if (frequency_ == kGiga || frequency_ == 0) return ticks;
  return static_cast<uint64_t>(static_cast<__uint128_t>(ticks) * kGiga / frequency_);
}

void HostClock::refresh(uint64_t now_ns) {
  constexpr uint64_t kEveryNs = 10'000'000;
  if (now_ns - refreshed_ns_ < kEveryNs) return;
  refreshed_ns_ = now_ns;
  runtime.system_get_info(hsa::SystemInfo::kFrequency, &frequency_);
  measure_lead(runtime_lead_, [this] {
    uint64_t ticks = 0;
    runtime.system_get_info(hsa::SystemInfo::kTimestamp, &ticks);
    return to_ns(ticks);
  });
  measure_lead(boot_lead_, [] { return ring::read_ns(CLOCK_BOOTTIME); });
}

hsa::Times HostClock::from_runtime(hsa::Times ticks, hsa::Times bounds) const {
  const auto [first, last] = std::minmax(ticks.start, ticks.end);
  const uint64_t length = std::min(to_ns(last - first), bounds.end - bounds.start);
  const auto start = static_cast<uint64_t>(
      std::clamp(static_cast<int64_t>(to_ns(first) - runtime_lead_),
                 static_cast<int64_t>(bounds.start), static_cast<int64_t>(bounds.end - length)));
  return {start, start + length};
}

}  // namespace furrow::amd
