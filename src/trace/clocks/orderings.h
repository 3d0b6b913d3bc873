// All that is known of how clocks stand to each other has one form: this moment on one clock came
// before that moment on another. A message is one such ordering, and an exchange is two.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace furrow::trace {

// A clock's part of the recording, in equal windows. Its offset is taken as straight within each.
struct ClockGrid {
  [[nodiscard]] uint64_t knot_ns(size_t knot) const { return first_ns + knot * window_ns; }
  [[nodiscard]] uint32_t window_at(uint64_t ns) const {
    return static_cast<uint32_t>(
        std::min<uint64_t>((std::max(ns, first_ns) - first_ns) / window_ns, windows - 1));
  }
  // In windows from the start.
  [[nodiscard]] double position_of(uint64_t ns) const {
    return static_cast<double>(static_cast<int64_t>(ns - first_ns)) /
           static_cast<double>(window_ns);
  }
  // Between the values that the knots have.
  [[nodiscard]] double value_at(const std::vector<double>& values, uint64_t ns) const {
    const uint32_t window = window_at(ns);
    const double part = std::clamp(position_of(ns) - window, 0.0, 1.0);
    return values[window] + part * (values[window + 1] - values[window]);
  }

  uint64_t first_ns = 0;
  uint64_t window_ns = 1;
  uint32_t windows = 1;
  int64_t guess_ns = 0;  // of its offset, by the wall clock
};

struct Moment {
  uint32_t clock = 0;
  uint64_t ns = 0;
};

// Keeps only the orderings that others do not imply, so that its size does not follow theirs.
class Orderings {
 public:
  struct Pair {
    uint64_t earlier_ns;
    uint64_t later_ns;

    auto operator<=>(const Pair&) const = default;
  };

  struct Windows {
    uint32_t earlier_clock;
    uint32_t later_clock;
    uint32_t earlier;
    uint32_t later;

    auto operator<=>(const Windows&) const = default;
  };

  explicit Orderings(const std::vector<ClockGrid>& grids) : grids_(grids) {}

  void add(Moment earlier, Moment later);
  const std::map<Windows, std::vector<Pair>>& tightest();

  // For another reader with the same grids. Empty if there are none.
  std::string pack();
  void add_packed(std::string_view bytes);

 private:
  const std::vector<ClockGrid>& grids_;
  std::map<Windows, std::vector<Pair>> pairs_;
};

// Leaves the points that a line under all of them could touch, in order. `turns_up` says whether
// the way through three points bends upwards.
template <typename Point, typename TurnsUp>
void keep_lower_hull(std::vector<Point>& points, TurnsUp turns_up) {
  std::sort(points.begin(), points.end());
  size_t kept = 0;
  for (const Point point : points) {
    while (kept >= 2 && !turns_up(points[kept - 2], points[kept - 1], point)) --kept;
    points[kept++] = point;
  }
  points.resize(kept);
}

}  // namespace furrow::trace
