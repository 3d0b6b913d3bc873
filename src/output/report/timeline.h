// A whole trace as a bounded number of boxes.
#pragma once

#include <cstdint>
#include <vector>

#include "output/report/layer.h"
#include "trace/read/pass.h"

namespace furrow::report {

inline constexpr size_t kMostDepthRows = 64;
inline constexpr size_t kMostLanes = 32;

struct TimelineOptions {
  size_t boxes = 400'000;  // in each layer
  size_t threads = 2'000;
};

// Both layers go by Thread::index.
struct Timeline {
  // Of `nested`.
  static constexpr size_t kMarkRow = 0;
  static constexpr size_t kFirstDepthRow = 1;

  std::vector<const trace::Thread*> threads;  // those with boxes, in the page's order
  size_t threads_left_out = 0;                // the least busy, where there are too many
  Layer nested{0, 0};
  Layer lanes{0, 0};  // spans, and ranges that end while a later one is open
  uint64_t undrawn = 0;
};

trace::Pass timeline_pass(const trace::Trace& trace, const TimelineOptions& options,
                          Timeline& result);

}  // namespace furrow::report
