#pragma once

#include <vector>

#include "trace/trace.h"

namespace furrow::trace {

// What alignment needs of a stream beside what the trace keeps.
struct StreamClock {
  Ticks last = 0;
  std::vector<Exchange> exchanges;
};

// Puts every stream's timebase on one clock, and tells how well in `clocks` and a notice.
void align_clocks(Trace& trace, const std::vector<StreamClock>& streams, Readers& readers);

}  // namespace furrow::trace
