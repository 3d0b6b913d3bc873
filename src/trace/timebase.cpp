#include "trace/timebase.h"

#include <algorithm>

namespace furrow::trace {

void Timebase::add(ClockPoint point) {
  if (points_.empty() || (point.ticks > points_.back().ticks && point.ns > points_.back().ns)) {
    points_.push_back(point);
  }
}

Timebase::Line Timebase::line_at(Ticks ticks) const {
  const auto next = std::ranges::upper_bound(points_, ticks, {}, &ClockPoint::ticks);
  Line line;
  if (next == points_.begin()) {  // before the recording began: stand still
    line.from_ = {0, next->ns};
    line.end_ = next->ticks;
    return line;
  }

  // Past the last point, go on at the mean rate.
  const bool past = next == points_.end();
  line.from_ = *(next - 1);
  line.end_ = past ? ~Ticks{0} : next->ticks;
  const ClockPoint& from = past ? points_.front() : line.from_;
  const ClockPoint& to = past ? points_.back() : *next;
  line.slope_ = static_cast<uint64_t>(
      (static_cast<__uint128_t>(to.ns - from.ns) << Line::kFractionBits) / (to.ticks - from.ticks));
  return line;
}

}  // namespace furrow::trace
