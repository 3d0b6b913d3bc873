// Sets of instants, as windows that are in order and do not overlap.
#pragma once

#include <span>
#include <vector>

#include "analysis/arithmetic.h"

namespace furrow::analysis {

using Stretches = std::vector<trace::Window>;

// Those that overlap the window.
inline std::span<const trace::Window> touching(const Stretches& all, trace::Window window) {
  const auto first = std::ranges::upper_bound(all, window.from_ns, {}, &trace::Window::to_ns);
  return {first,
          std::ranges::lower_bound(first, all.end(), window.to_ns, {}, &trace::Window::from_ns)};
}

inline uint64_t overlap_of(const Stretches& all, trace::Window window) {
  return sum_of(touching(all, window), [window](trace::Window each) {
    return window.clamp(each.to_ns) - window.clamp(each.from_ns);
  });
}

inline Stretches without(const Stretches& all, const Stretches& holes) {
  Stretches rest;
  for (trace::Window each : all) {
    for (const trace::Window hole : touching(holes, each)) {
      if (hole.from_ns > each.from_ns) rest.push_back({each.from_ns, hole.from_ns});
      each.from_ns = each.clamp(hole.to_ns);
    }
    if (each.length() != 0) rest.push_back(each);
  }
  return rest;
}

// The parts need not be in order.
inline Stretches joined(Stretches some, const Stretches& others) {
  some.insert(some.end(), others.begin(), others.end());
  join_overlapping(some);
  return some;
}

}  // namespace furrow::analysis
