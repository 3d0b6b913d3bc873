#include "output/report/timeline.h"

#include <atomic>
#include <memory>
#include <tuple>

#include "analysis/reading.h"
#include "output/report/nested_rows.h"
#include "trace/read/null_consumer.h"

namespace furrow::report {
namespace {

using trace::Ending;
using trace::Event;
using trace::Range;
using trace::Thread;

// Somewhat finer than the budget will allow, going by the index. It saves the first shares from
// making boxes that would only be merged again.
uint64_t first_resolution(const std::vector<const Thread*>& threads, size_t budget) {
  constexpr size_t kMargin = 4;
  for (uint64_t resolution_ns = 0;; resolution_ns = coarser(resolution_ns)) {
    uint64_t boxes = 0;
    for (const Thread* thread : threads) {
      for (const auto& chunk : thread->chunks) {
        const uint64_t ranges = chunk.events / 2;
        const uint64_t ns = chunk.last_ns - chunk.first_ns;
        boxes += resolution_ns == 0 ? ranges : std::min(ranges, ns / resolution_ns);
      }
    }
    if (boxes <= kMargin * budget || resolution_ns == kCoarsestNs) return resolution_ns;
  }
}

constexpr size_t kSpansAtOnce = 16'384;

struct Span {
  size_t thread;
  Box box;
};

// Puts each into the first lane that is free by its start. Returns how many found none.
uint64_t move_to_lanes(std::vector<Span>& spans, Layer& layer) {
  std::ranges::sort(spans, {}, [](const Span& span) {
    return std::tuple(span.thread, span.box.start_ns, ~span.box.end_ns, span.box.name);
  });
  uint64_t undrawn = 0;
  for (const auto& [thread, box] : spans) {
    Layer::Rows& lanes = layer.rows_of(thread);
    size_t lane = 0;
    while (lane < lanes.size() && lanes[lane].back().end_ns > box.start_ns) ++lane;
    if (lane < kMostLanes) {
      layer.add(lanes, lane, box);
    } else {
      undrawn += box.count;
    }
  }
  spans.clear();
  return undrawn;
}

class TimelineShare : public trace::NullConsumer {
 public:
  TimelineShare(const std::vector<bool>& is_drawn, size_t budget, uint64_t resolution_ns)
      : nested_({budget, resolution_ns}), lanes_(budget, 0), is_drawn_(&is_drawn) {}

  void begin(const Thread& thread, Range& /*range*/, const Range* /*parent*/) {
    if (draws(thread)) nested_.begin();
  }

  [[gnu::always_inline]] void end(const Thread& thread, const Range& range, Ending ending,
                                  size_t depth) {
    if (!draws(thread)) return;
    const NestedRows::Placement placement = nested_.end(range, ending, depth);
    if (placement == NestedRows::Placement::kTooDeep) ++undrawn_;
    if (placement == NestedRows::Placement::kCrossing) add_span(thread, Box::of(range, ending));
  }

  void span(const Thread& thread, const Event& event, Ending ending) {
    if ((*is_drawn_)[thread.index]) add_span(thread, Box::of(event, ending));
  }

  void mark(const Thread& thread, const Event& event) {
    if (draws(thread)) nested_.mark(event);
  }

  void counter(const Thread& thread, const Event& event) { mark(thread, event); }

  // Spans get their lanes here, since those depend on all that came before.
  void add_to(Timeline& timeline) {
    timeline.nested.add(nested_.take());
    timeline.lanes.coarsen_to(lanes_.resolution_ns());
    for (const auto& [thread, lanes] : lanes_.threads()) {
      for (const Row& lane : lanes) {
        for (const Box& box : lane) spans_.push_back({thread, box});
      }
    }
    timeline.undrawn += undrawn_ + move_to_lanes(spans_, timeline.lanes);
  }

 private:
  bool draws(const Thread& thread) {
    if (&thread != thread_) [[unlikely]]
      turn_to(thread);
    return draws_thread_;
  }

  [[gnu::noinline]] void turn_to(const Thread& thread) {
    thread_ = &thread;
    draws_thread_ = (*is_drawn_)[thread.index];
    if (draws_thread_) nested_.turn_to(thread);
  }

  [[gnu::noinline]] void add_span(const Thread& thread, Box box) {
    spans_.push_back({thread.index, box});
    if (spans_.size() == kSpansAtOnce) undrawn_ += move_to_lanes(spans_, lanes_);
  }

  NestedRows nested_;
  std::vector<Span> spans_;
  Layer lanes_;  // only to bound the memory of very many spans
  uint64_t undrawn_ = 0;
  const std::vector<bool>* is_drawn_;
  const Thread* thread_ = nullptr;
  bool draws_thread_ = false;
};

class TimelineBuilder {
 public:
  TimelineBuilder(const trace::Trace& trace, const TimelineOptions& options, Timeline& result)
      : trace_(trace), budget_(options.boxes), is_drawn_(trace.threads.size()), timeline_(result) {
    timeline_ = {};
    choose_threads(trace, options.threads);
    // The index cannot tell how many events a filter leaves.
    if (trace.filter.text.empty()) resolution_ns_ = first_resolution(timeline_.threads, budget_);
    timeline_.nested = Layer(budget_, resolution_ns_);
    timeline_.lanes = Layer(budget_, 0);
  }

  [[nodiscard]] TimelineShare start() const { return {is_drawn_, budget_, resolution_ns_}; }

  void merge(TimelineShare& share) {
    share.add_to(timeline_);
    resolution_ns_ = timeline_.nested.resolution_ns();
  }

  void finish() {
    const Timeline& drawn = timeline_;
    std::erase_if(timeline_.threads, [&](const Thread* thread) {
      return drawn.nested.rows_of(thread->index).empty() &&
             drawn.lanes.rows_of(thread->index).empty();
    });
    sort_for_page(trace_, timeline_.threads);
  }

 private:
  void choose_threads(const trace::Trace& trace, size_t most) {
    std::vector<std::pair<uint64_t, const Thread*>> by_events;
    for (const Thread& thread : trace.threads) {
      if (thread.chunks.empty() || !trace.filter.keeps(thread)) continue;
      by_events.emplace_back(analysis::event_count(thread, trace.filter.window), &thread);
    }
    std::ranges::sort(by_events, {}, [](const auto& entry) {
      return std::pair(~entry.first, entry.second->index);
    });
    timeline_.threads_left_out = by_events.size() - std::min(by_events.size(), most);
    by_events.resize(by_events.size() - timeline_.threads_left_out);
    for (const auto& [events, thread] : by_events) {
      timeline_.threads.push_back(thread);
      is_drawn_[thread->index] = true;
    }
  }

  const trace::Trace& trace_;
  size_t budget_;
  std::vector<bool> is_drawn_;
  // Workers start from the latest. That saves work, and does not change the result.
  std::atomic<uint64_t> resolution_ns_ = 0;
  Timeline& timeline_;
};

}  // namespace

void sort_for_page(const trace::Trace& trace, std::vector<const Thread*>& threads) {
  std::ranges::sort(threads, {}, [&trace](const Thread* thread) {
    const trace::Process& process = *thread->process;
    const trace::Process* traced = thread->is_sampled ? process.twin : &process;
    const size_t place = traced != nullptr ? traced->index : trace.processes.size() + process.index;
    return std::tuple(process.rank.number, place, thread->tid != process.pid, thread->tid,
                      thread->is_sampled, thread->index);
  });
}

trace::Pass timeline_pass(const trace::Trace& trace, const TimelineOptions& options,
                          Timeline& result) {
  const auto builder = std::make_shared<TimelineBuilder>(trace, options, result);
  return trace::make_pass<TimelineShare>(
      [builder](const trace::Share& /*share*/) { return builder->start(); },
      [builder](TimelineShare& share) { builder->merge(share); }, [builder] { builder->finish(); });
}

}  // namespace furrow::report
