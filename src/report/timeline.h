// A whole trace as a bounded number of boxes.
#pragma once

#include <cstdint>
#include <vector>

#include "report/layer.h"
#include "trace/pass.h"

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

// Puts one thread's ranges and marks into their rows.
class NestedRows {
 public:
  enum class Fate : uint8_t { kDrawn, kTooDeep, kCrossing };

  NestedRows(Layer& layer, const trace::Thread& thread) : rows_(layer.rows_of(thread.index)) {}

  void begin() { ++open_; }
  [[nodiscard]] size_t open() const { return open_; }

  // Ranges that end as the innermost one never overlap another that did so at the same depth.
  [[gnu::always_inline]] Fate end(Layer& layer, const trace::Range& range, trace::Ending ending,
                                  size_t depth) {
    if (depth != --open_) [[unlikely]]
      return Fate::kCrossing;
    if (depth >= kMostDepthRows) [[unlikely]]
      return Fate::kTooDeep;
    layer.add(rows_, Timeline::kFirstDepthRow + depth, Box::of(range, ending));
    return Fate::kDrawn;
  }

  void mark(Layer& layer, const trace::Event& event) {
    layer.add(rows_, Timeline::kMarkRow, Box::of(event, {event.start_ns, false}));
  }

 private:
  Layer::Rows& rows_;
  size_t open_ = 0;
};

// In the chunks that touch the window.
uint64_t events_of(const trace::Thread& thread, trace::Window window);

trace::Pass timeline_pass(const trace::Trace& trace, const TimelineOptions& options,
                          Timeline& result);

}  // namespace furrow::report
