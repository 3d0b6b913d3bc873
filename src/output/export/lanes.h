#pragma once

#include <cstdint>
#include <map>

namespace furrow::output {

// Spans overlap freely, and a viewer's track cannot show that. So they go on several tracks, the
// lanes, each of which has one span at a time. `Lane` is the format's handle of a track.
template <typename Lane>
class Lanes {
 public:
  // A lane that is free for all of that time, or else the new one that `make(number)` gives.
  template <typename Make>
  Lane take(uint64_t start_ns, uint64_t end_ns, Make make) {
    // The tightest fit, which keeps emptier lanes for spans that began earlier.
    const auto busy = by_end_.upper_bound(start_ns);
    if (busy == by_end_.begin()) return by_end_.emplace(end_ns, make(by_end_.size() + 1))->second;
    auto lane = by_end_.extract(std::prev(busy));
    lane.key() = end_ns;
    return by_end_.insert(std::move(lane))->second;
  }

 private:
  std::multimap<uint64_t, Lane> by_end_;
};

}  // namespace furrow::output
