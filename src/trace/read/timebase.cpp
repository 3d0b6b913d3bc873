#include "trace/read/timebase.h"

#include <algorithm>

namespace furrow::trace {

struct Timebase::Line {
  static constexpr int kFractionBits = 56;  // enough for clocks from 4 MHz up
  ClockPoint from;
  Ticks end = 0;
  uint64_t slope = 0;

  [[nodiscard]] uint64_t to_ns(Ticks ticks) const {
    // Shifted first, so that the result is the product's high word.
    const auto scaled =
        static_cast<__uint128_t>((ticks - from.ticks) << (64 - kFractionBits)) * slope;
    return from.ns + static_cast<uint64_t>(scaled >> 64);
  }
};

void Timebase::add(ClockPoint point) {
  if (points_.empty() || (point.ticks > points_.back().ticks && point.ns > points_.back().ns)) {
    points_.push_back(point);
  }
}

Timebase::Line Timebase::line_at(Ticks ticks) const {
  const auto next = std::ranges::upper_bound(points_, ticks, {}, &ClockPoint::ticks);
  Line line;
  if (next == points_.begin()) {  // before the recording began: stand still
    line.from = {0, next->ns};
    line.end = next->ticks;
    return line;
  }

  // Past the last point, go on at the mean rate.
  const bool past = next == points_.end();
  line.from = *(next - 1);
  line.end = past ? ~Ticks{0} : next->ticks;
  const ClockPoint& from = past ? points_.front() : line.from;
  const ClockPoint& to = past ? points_.back() : *next;
  line.slope = static_cast<uint64_t>(
      (static_cast<__uint128_t>(to.ns - from.ns) << Line::kFractionBits) / (to.ticks - from.ticks));
  return line;
}

uint64_t Timebase::to_ns(Ticks ticks) const { return line_at(ticks).to_ns(ticks); }

void Timebase::remap(std::span<const uint64_t> bends,
                     const std::function<uint64_t(uint64_t)>& map) {
  Timebase mapped;
  auto next = points_.begin();
  for (const uint64_t bend : bends) {
    for (; next != points_.end() && next->ns <= bend; ++next)
      mapped.add({next->ticks, map(next->ns)});
    if (next == points_.begin()) continue;
    const ClockPoint& from = next == points_.end() ? points_.front() : *(next - 1);
    const ClockPoint& to = next == points_.end() ? points_.back() : *next;
    const Ticks ticks =
        from.ticks + static_cast<Ticks>(static_cast<__uint128_t>(bend - from.ns) *
                                        (to.ticks - from.ticks) / (to.ns - from.ns));
    mapped.add({ticks, map(to_ns(ticks))});
  }
  for (; next != points_.end(); ++next) mapped.add({next->ticks, map(next->ns)});
  if (mapped.is_usable()) points_ = std::move(mapped.points_);
}

void Timebase::convert(Ticks first, std::span<const uint32_t> deltas,
                       std::vector<uint64_t>& ns) const {
  ns.resize(deltas.size() + 1);
  uint64_t* out = ns.data();
  Ticks ticks = first;
  Line line = line_at(ticks);
  *out++ = line.to_ns(ticks);
  for (const uint32_t delta : deltas) {
    ticks += delta;
    if (ticks >= line.end) [[unlikely]] {
      line = line_at(ticks);
    }
    *out++ = line.to_ns(ticks);
  }
}

}  // namespace furrow::trace
