#include "trace/clocks/offsets.h"

#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>
#include <utility>

namespace furrow::trace {
namespace {

constexpr double kUnbounded = std::numeric_limits<double>::infinity();
// Far more than any crystal drifts or NTP slews.
constexpr double kMostDrift = 0.01;
// A knot is bounded by this many windows that have orderings, on each side of it.
constexpr size_t kReach = 2;

// offset(earlier) - offset(later) <= gap. A bound from below is kept as one from above on the
// negated offset, so that one piece of code serves both: side 0 is the offset, side 1 its negation.
struct Constraint {
  std::array<Moment, 2> ends;  // earlier, later; each is bounded on that side by the other
  double gap;
};

struct Ceiling {
  double at;  // in windows
  double ns;

  auto operator<=>(const Ceiling&) const = default;
};
using Ceilings = std::vector<Ceiling>;

void thin_out(Ceilings& limits) {
  keep_lower_hull(limits, [](const Ceiling& first, const Ceiling& second, const Ceiling& third) {
    return (second.at - first.at) * (third.ns - first.ns) >
           (second.ns - first.ns) * (third.at - first.at);
  });
}

// The most that a line can be at `at`, if it is under `own` and its negation is under `opposite`.
double highest(double at, const Ceilings& own, const Ceilings& opposite, double steepest,
               double slack) {
  const auto through = [at](Ceiling from, Ceiling to) {
    return to.ns + (to.ns - from.ns) * (at - to.at) / (to.at - from.at);
  };
  double least = kUnbounded;
  for (Ceiling limit : own) {
    limit.ns += slack;
    least = std::min(least, limit.ns + steepest * std::abs(at - limit.at));
    for (const Ceiling& other : own) {
      if (other.at < at && at < limit.at) {
        least = std::min(least, through({other.at, other.ns + slack}, limit));
      }
    }
    for (const Ceiling& other : opposite) {
      if ((limit.at - other.at) * (at - limit.at) > 0) {
        least = std::min(least, through({other.at, -other.ns - slack}, limit));
      }
    }
  }
  return least;
}

class Solver {
 public:
  Solver(const std::vector<ClockGrid>& grids, Orderings& orderings)
      : grids_(grids), clocks_(grids.size()) {
    for (const auto& [windows, pairs] : orderings.tightest()) {
      const uint32_t earlier = windows.earlier_clock;
      const uint32_t later = windows.later_clock;
      const auto guess = static_cast<uint64_t>(grids[later].guess_ns) -
                         static_cast<uint64_t>(grids[earlier].guess_ns);
      clocks_[earlier].neighbours.insert(later);
      clocks_[later].neighbours.insert(earlier);
      for (const auto& [earlier_ns, later_ns] : pairs) {
        clocks_[earlier].constraints[0].push_back(constraints_.size());
        clocks_[later].constraints[1].push_back(constraints_.size());
        constraints_.push_back(
            {{{{earlier, earlier_ns}, {later, later_ns}}},
             static_cast<double>(static_cast<int64_t>(later_ns - earlier_ns + guess))});
      }
    }
  }

  Offsets solve() {
    order_by_distance();
    constexpr int kMostRounds = 16;
    for (int round = 0; round < kMostRounds; ++round) {
      bool is_better = false;
      for (const uint32_t clock : order_) is_better |= tighten(clock);
      if (!is_better) break;
      std::ranges::reverse(order_);
    }
    for (uint32_t clock = 0; clock < clocks_.size(); ++clock) estimate(clock);
    shift_unbounded();
    Offsets offsets{{}, restore_order()};
    for (Clock& clock : clocks_) {
      double error = 0;
      for (size_t knot = 0; knot < clock.offsets.size(); ++knot) {
        error = std::max({error, clock.bounds[0][knot] - clock.offsets[knot],
                          clock.bounds[1][knot] + clock.offsets[knot]});
      }
      offsets.of_clocks.push_back({std::move(clock.offsets), error, clock.reference});
    }
    return offsets;
  }

 private:
  struct Clock {
    [[nodiscard]] double width_at(size_t knot) const { return bounds[0][knot] + bounds[1][knot]; }
    [[nodiscard]] bool is_bounded() const { return width_at(0) != kUnbounded; }

    std::set<uint32_t> neighbours;
    std::array<std::vector<size_t>, 2> constraints;  // by side
    std::array<std::vector<double>, 2> bounds;       // by side and knot
    std::vector<double> offsets;
    uint32_t reference = 0;
  };

  [[nodiscard]] bool is_reference(uint32_t clock) const {
    return clocks_[clock].reference == clock;
  }

  // From the best connected clock of each group outwards.
  void order_by_distance() {
    std::vector<uint32_t> candidates(clocks_.size());
    std::iota(candidates.begin(), candidates.end(), 0);
    std::ranges::stable_sort(candidates, std::greater(),
                             [this](uint32_t clock) { return clocks_[clock].neighbours.size(); });
    const auto reach = [this](uint32_t index, uint32_t reference) {
      Clock& clock = clocks_[index];
      if (!clock.offsets.empty()) return;
      clock.reference = reference;
      clock.offsets.resize(grids_[index].windows + 1);
      for (auto& side : clock.bounds)
        side.assign(clock.offsets.size(), index == reference ? 0 : kUnbounded);
      order_.push_back(index);
    };
    size_t next = 0;
    for (const uint32_t candidate : candidates) {
      for (reach(candidate, candidate); next < order_.size(); ++next) {
        for (const uint32_t neighbour : clocks_[order_[next]].neighbours)
          reach(neighbour, candidate);
      }
    }
  }

  // What the neighbours' bounds say of this clock, by window.
  [[nodiscard]] std::map<uint32_t, Ceilings> limits_of(uint32_t clock, size_t side) const {
    std::map<uint32_t, Ceilings> limits;
    for (const size_t index : clocks_[clock].constraints[side]) {
      const auto& [ends, gap] = constraints_[index];
      const Moment other = ends[1 - side];
      const std::vector<double>& bounds = clocks_[other.clock].bounds[side];
      if (bounds[0] == kUnbounded) continue;
      limits[grids_[clock].window_at(ends[side].ns)].push_back(
          {grids_[clock].position_of(ends[side].ns),
           grids_[other.clock].value_at(bounds, other.ns) + gap});
    }
    for (auto& [window, of_window] : limits) thin_out(of_window);
    return limits;
  }

  static Ceilings near(const std::map<uint32_t, Ceilings>& limits, uint32_t knot) {
    auto from = limits.lower_bound(knot);
    auto to = from;
    for (size_t step = 0; step < kReach; ++step) {
      if (from != limits.begin()) --from;
      if (to != limits.end()) ++to;
    }
    Ceilings found;
    for (; from != to; ++from) found.insert(found.end(), from->second.begin(), from->second.end());
    thin_out(found);
    return found;
  }

  // Returns whether it gained much.
  bool tighten(uint32_t index) {
    if (is_reference(index)) return false;
    Clock& clock = clocks_[index];
    const std::array limits = {limits_of(index, 0), limits_of(index, 1)};
    const double steepest = kMostDrift * static_cast<double>(grids_[index].window_ns);
    bool is_better = false;
    for (uint32_t knot = 0; knot < clock.offsets.size(); ++knot) {
      const std::array own = {near(limits[0], knot), near(limits[1], knot)};
      const auto with_slack = [&](double slack) {
        return std::array{highest(knot, own[0], own[1], steepest, slack),
                          highest(knot, own[1], own[0], steepest, slack)};
      };
      // Where the drift changes, no line fits, and the one that barely does claims too much.
      std::array bounds = with_slack(0);
      double slack = 0;
      while (bounds[0] + bounds[1] < 0) bounds = with_slack(slack = 2 * slack + 50);
      if (slack != 0) bounds = with_slack(3 * slack);

      for (size_t side = 0; side < 2; ++side) {
        const double old = std::exchange(clock.bounds[side][knot], bounds[side]);
        is_better |= old == kUnbounded ? bounds[side] != old
                                       : old - bounds[side] > (bounds[0] + bounds[1]) / 8 + 1;
      }
    }
    return is_better;
  }

  // The middle of the bounds. Where these are wide, as little drift as they allow.
  void estimate(uint32_t index) {
    Clock& clock = clocks_[index];
    if (!clock.is_bounded()) return;
    size_t best = 0;
    for (size_t knot = 0; knot < clock.offsets.size(); ++knot) {
      if (clock.width_at(knot) < clock.width_at(best)) best = knot;
    }
    constexpr double kNarrowNs = 100'000;
    const double narrow = std::max(kNarrowNs, clock.width_at(best));
    const auto place = [&](size_t knot, double neighbour) {
      const double middle = (clock.bounds[0][knot] - clock.bounds[1][knot]) / 2;
      const double leeway = std::max(0.0, clock.width_at(knot) / 2 - narrow);
      clock.offsets[knot] = std::clamp(neighbour, middle - leeway, middle + leeway);
    };
    place(best, 0);
    for (size_t knot = best + 1; knot < clock.offsets.size(); ++knot)
      place(knot, clock.offsets[knot - 1]);
    for (size_t knot = best; knot > 0; --knot) place(knot - 1, clock.offsets[knot]);
  }

  [[nodiscard]] double excess_of(const Constraint& constraint) const {
    const auto offset_at = [this](Moment moment) {
      return grids_[moment.clock].value_at(clocks_[moment.clock].offsets, moment.ns);
    };
    return offset_at(constraint.ends[0]) - offset_at(constraint.ends[1]) - constraint.gap;
  }

  // Such a clock stays with the wall clock, unless that reverses an ordering.
  void shift_unbounded() {
    if (std::ranges::all_of(clocks_, &Clock::is_bounded)) return;
    constexpr int kMostRounds = 64;
    bool has_moved = true;
    for (int round = 0; has_moved && round < kMostRounds; ++round) {
      has_moved = false;
      for (const Constraint& constraint : constraints_) {
        Clock& earlier = clocks_[constraint.ends[0].clock];
        Clock& later = clocks_[constraint.ends[1].clock];
        const bool can_rise = later.bounds[0][0] == kUnbounded;
        const double excess = excess_of(constraint);
        if (excess < 1 || (!can_rise && earlier.is_bounded())) continue;
        for (double& offset : (can_rise ? later : earlier).offsets)
          offset += can_rise ? excess : -excess;
        has_moved = true;
      }
    }
  }

  // Moves the four knots around a reversed ordering the shortest way that mends it, and a little
  // on. If the orderings can all hold, this ends, and no step leads away from the true offsets.
  void mend(const Constraint& constraint, double excess) {
    constexpr double kOvershoot = 1.5;
    std::array<std::pair<double*, double>, 4> knots{};
    double norm = 0;
    for (size_t side = 0; side < 2; ++side) {
      const auto [clock, ns] = constraint.ends[side];
      const uint32_t window = grids_[clock].window_at(ns);
      const double part = std::clamp(grids_[clock].position_of(ns) - window, 0.0, 1.0);
      const double way = is_reference(clock) ? 0 : side == 0 ? -1 : 1;
      knots[2 * side] = {&clocks_[clock].offsets[window], way * (1 - part)};
      knots[2 * side + 1] = {&clocks_[clock].offsets[window + 1], way * part};
    }
    for (const auto& [offset, weight] : knots) norm += weight * weight;
    for (const auto& [offset, weight] : knots) *offset += kOvershoot * excess * weight / norm;
  }

  // Returns what is left of the worst reversal.
  double restore_order() {
    constexpr double kRoundingNs = 4;  // what the timebase may take away again
    constexpr size_t kMostSweeps = 20'000;
    constexpr size_t kMostSteps = 200'000'000;
    const size_t sweeps = std::min(kMostSweeps, kMostSteps / (constraints_.size() + 1) + 100);
    for (size_t sweep = 0; sweep < sweeps; ++sweep) {
      bool has_moved = false;
      for (const Constraint& constraint : constraints_) {
        const double excess = excess_of(constraint) + kRoundingNs;
        if (excess <= 0) continue;
        mend(constraint, excess + kRoundingNs);
        has_moved = true;
      }
      if (!has_moved) return 0;
    }
    double worst = 0;
    for (const Constraint& constraint : constraints_)
      worst = std::max(worst, excess_of(constraint));
    return worst;
  }

  const std::vector<ClockGrid>& grids_;
  std::vector<Clock> clocks_;
  std::vector<Constraint> constraints_;
  std::vector<uint32_t> order_;
};

}  // namespace

Offsets find_offsets(const std::vector<ClockGrid>& grids, Orderings& orderings) {
  return Solver(grids, orderings).solve();
}

}  // namespace furrow::trace
