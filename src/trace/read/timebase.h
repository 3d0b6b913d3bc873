#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "trace/format/format.h"

namespace furrow::trace {

// Turns ticks into nanoseconds along straight lines between the collector's calibration points.
// The result never decreases, and is the same for every thread.
class Timebase {
 public:
  // Points come in order; one that does not follow the last is ignored.
  void add(ClockPoint point);

  [[nodiscard]] bool is_usable() const { return points_.size() >= 2; }

  // These need `is_usable`.
  [[nodiscard]] uint64_t to_ns(Ticks ticks) const;
  // Gives the time of `first`, and then the time after each delta.
  void convert(Ticks first, std::span<const uint32_t> deltas, std::vector<uint64_t>& ns) const;
  // From now on every time is what `map` makes of it. It must rise, and be straight but at `bends`.
  void remap(std::span<const uint64_t> bends, const std::function<uint64_t(uint64_t)>& map);

 private:
  struct Line;
  [[nodiscard]] Line line_at(Ticks ticks) const;

  std::vector<ClockPoint> points_;
};

}  // namespace furrow::trace
