// Finding a program's step, with no annotation.
//
// Most long runs are one loop, over time steps or batches. Any range that the loop holds then
// starts at even intervals, and the time from one of its starts to the next is a period. So the
// periods of each name are recorded on each thread. A name can be the step if it repeats often
// enough, if its periods cover a good part of the run, and if they are even or the range fills
// them. Of those, the one that holds most time is taken. `diagnose` chooses within one run, and
// looks at single periods (diagnose/account/steps.cpp). `diff` needs a name that all its runs have,
// and looks at batches of periods (diff/step.cpp).
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace furrow::analysis {

inline constexpr uint64_t kFewestSteps = 5;
inline constexpr uint64_t kStepsCoverOneIn = 5;  // at least so much of the run

// A series of any length in at most `kMost` points, evenly spaced by their `index`. Whenever it is
// full, the spacing doubles. A point that is left out goes to the `absorb` of the one before it.
template <typename Point, size_t kMost>
class ThinnedSeries {
 public:
  void add(const Point& point) {
    if (point.index >= next_index_) [[unlikely]] {
      keep(point);
    } else {
      points_.back().absorb(point);
    }
  }

  [[nodiscard]] const std::vector<Point>& points() const { return points_; }

 private:
  [[gnu::noinline]] void keep(const Point& point) {
    points_.push_back(point);
    next_index_ = point.index + stride_;
    if (points_.size() <= kMost) return;
    stride_ *= 2;
    next_index_ = 0;
    for (const Point& each : std::exchange(points_, {})) add(each);
  }

  std::vector<Point> points_;
  uint64_t stride_ = 1;
  uint64_t next_index_ = 0;
};

}  // namespace furrow::analysis
