#pragma once

#include <array>
#include <map>
#include <utility>

#include "output/report/timeline.h"

namespace furrow::report {

// Puts ranges and marks into the rows of a Timeline::nested. This is the work that is done for
// every range, so each row's latest box is kept at hand, and goes to the layer once it is full.
class NestedRows {
 public:
  enum class Placement : uint8_t { kDrawn, kTooDeep, kCrossing };

  explicit NestedRows(Layer layer) : layer_(std::move(layer)) { latest_.fill(kNoBox); }

  // Chooses the thread that the next calls are about.
  void turn_to(const trace::Thread& thread) {
    flush();
    open_by_thread_[thread_] = open_;
    thread_ = thread.index;
    open_ = open_by_thread_[thread_];
  }

  void begin() { ++open_; }
  [[nodiscard]] size_t open() const { return open_; }

  // Ranges that end as the innermost one never overlap another that did so at the same depth.
  [[gnu::always_inline]] Placement end(const trace::Range& range, trace::Ending ending,
                                       size_t depth) {
    if (depth != --open_) [[unlikely]]
      return Placement::kCrossing;
    if (depth >= kMostDepthRows) [[unlikely]]
      return Placement::kTooDeep;
    add(Timeline::kFirstDepthRow + depth, Box::of(range, ending));
    return Placement::kDrawn;
  }

  void mark(const trace::Event& event) {
    add(Timeline::kMarkRow, Box::of(event, {event.start_ns, false}));
  }

  Layer take() {
    flush();
    return std::move(layer_);
  }

 private:
  static constexpr Box kNoBox = {.start_ns = trace::Window::kForever};

  [[gnu::always_inline]] void add(size_t row, const Box& box) {
    if (absorb(latest_[row], box, layer_.resolution_ns())) [[likely]]
      return;
    flush(row);
    latest_[row] = box;
  }

  [[gnu::noinline]] void flush(size_t row) {
    if (latest_[row].count != 0) layer_.add(layer_.rows_of(thread_), row, latest_[row]);
  }

  void flush() {
    for (size_t row = 0; row < latest_.size(); ++row) flush(row);
    latest_.fill(kNoBox);
  }

  Layer layer_;
  size_t thread_ = 0;
  size_t open_ = 0;
  std::array<Box, Timeline::kFirstDepthRow + kMostDepthRows> latest_;
  std::map<size_t, size_t> open_by_thread_;
};

}  // namespace furrow::report
