#include "rocprofiler/sdk/clock.h"

#include <atomic>

#include "common/ring/steady_counter.h"

namespace furrow::sdk {
namespace {

constinit std::atomic<bool> counter_is_trusted{false};

}  // namespace

void Clock::trust_counter_if_steady() { counter_is_trusted = ring::counter_is_steady(); }

uint64_t Clock::ask_system() {
  constexpr uint64_t kWindowNs = 50'000;
  constexpr uint64_t kBaseNs = 1'000'000;
  constexpr Ticks kUninterruptedTicks = 400;

  window_ = 0;
  const Ticks before = ring::read_counter();
  const uint64_t ns = ring::read_ns(CLOCK_BOOTTIME);
  const Ticks width = ring::read_counter() - before;
  if (width > kUninterruptedTicks || !counter_is_trusted.load(std::memory_order_relaxed)) return ns;

  anchor_ = {before + width / 2, ns};
  if (ns - base_.ns >= kBaseNs) {
    // Two measurements in a row must agree, which they do not across a suspend.
    const auto slope = static_cast<uint64_t>((static_cast<__uint128_t>(ns - base_.ns) << 32) /
                                             std::max<Ticks>(anchor_.ticks - base_.ticks, 1));
    slope_is_confirmed_ = std::max(slope, slope_) - std::min(slope, slope_) < slope / 4096;
    slope_ = slope;
    base_ = anchor_;
  }
  if (slope_is_confirmed_) window_ = (kWindowNs << 32) / slope_;
  return ns;
}

}  // namespace furrow::sdk
