#pragma once

#include <vector>

#include "trace/clocks/orderings.h"

namespace furrow::trace {

// What to add to a clock's times, beyond the grid's guess, to get those of a reference clock.
struct ClockOffset {
  std::vector<double> at_knots;
  double error_ns = 0;     // at most; infinite unless it is bounded from both sides
  uint32_t reference = 0;  // the same for all clocks that orderings connect
};

struct Offsets {
  std::vector<ClockOffset> of_clocks;
  double disorder_ns = 0;  // by how much the worst ordering is still reversed
};

// Bounds each offset from both sides by the orderings, takes the middle, and then moves it until
// every ordering holds.
Offsets find_offsets(const std::vector<ClockGrid>& grids, Orderings& orderings);

}  // namespace furrow::trace
