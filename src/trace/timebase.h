#pragma once

#include <cstdint>
#include <vector>

#include "trace/format.h"

namespace furrow::trace {

// Turns ticks into nanoseconds along straight lines between the collector's calibration points.
// The result never decreases, and is the same for every thread.
class Timebase {
 public:
  class Line {
   public:
    [[nodiscard]] bool ends_before(Ticks ticks) const { return ticks >= end_; }
    [[nodiscard]] uint64_t to_ns(Ticks ticks) const {
      return from_.ns + static_cast<uint64_t>(
                            static_cast<__uint128_t>(ticks - from_.ticks) * slope_ >> kFractionBits);
    }

   private:
    friend class Timebase;
    static constexpr int kFractionBits = 40;
    ClockPoint from_;
    Ticks end_ = 0;
    uint64_t slope_ = 0;
  };

  // Points come in order; one that does not follow the last is ignored.
  void add(ClockPoint point);

  [[nodiscard]] bool is_usable() const { return points_.size() >= 2; }

  // These need `is_usable`.
  [[nodiscard]] Line line_at(Ticks ticks) const;
  [[nodiscard]] uint64_t to_ns(Ticks ticks) const { return line_at(ticks).to_ns(ticks); }

 private:
  std::vector<ClockPoint> points_;
};

}  // namespace furrow::trace
