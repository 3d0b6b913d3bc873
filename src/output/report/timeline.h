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
  size_t state_boxes = 200'000;
};

// The layers go by Thread::index. A thread that has no events to draw may be there as a sampled
// one.
struct Timeline {
  // Of `nested`.
  static constexpr size_t kMarkRow = 0;
  static constexpr size_t kFirstDepthRow = 1;

  std::vector<const trace::Thread*> threads;  // those with boxes, in the page's order
  size_t threads_left_out = 0;                // the least busy, where there are too many
  Layer nested{0, 0};
  Layer lanes{0, 0};   // spans, and ranges that end while a later one is open
  Layer states{0, 0};  // one row for a sampled thread, in which a name is an Activity::code
  uint64_t undrawn = 0;
};

// The same thread among those with samples, or null.
inline const trace::Thread* sampled_of(const trace::Thread& thread) {
  return thread.is_sampled ? &thread : thread.twin;
}

// By rank and process, with each process's first thread first.
void sort_for_page(const trace::Trace& trace, std::vector<const trace::Thread*>& threads);

trace::Pass timeline_pass(const trace::Trace& trace, const TimelineOptions& options,
                          Timeline& result);

}  // namespace furrow::report
