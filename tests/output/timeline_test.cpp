// Compares the page's boxes and frames with the events of random traces.

#include "output/report/timeline.h"

#include <map>
#include <random>

#include "output/report/box_writer.h"
#include "output/report/zoom.h"
#include "support/property.h"
#include "support/scratch_trace.h"
#include "trace/write/thread_writer.h"

namespace furrow::testing {
namespace {

using report::Box;
using report::Layer;
using report::Timeline;

constexpr Operation kRangePush = operation("roctxRangePushA");
constexpr Operation kImplicitTask = operation("implicit_task");
constexpr Operation kRangeStart = operation("roctxRangeStartA");
constexpr Operation kRoctxMark = operation("roctxMarkA");

// Writes the threads of one process, and opens the result.
class Sketch {
 public:
  explicit Sketch(uint32_t threads) {
    scratch_.tick_in_nanoseconds();
    for (uint32_t tid = 1; tid <= threads; ++tid) {
      writers.emplace_back(scratch_.stream, trace::Origin{1, tid, 1, tid});
    }
  }

  trace::ThreadWriter::Name& name(Operation kind, const std::string& text) {
    return names_.try_emplace({kind, text}, kind, text).first->second;
  }

  void push(const std::string& text) { writers[0].begin(name(kRangePush, text), now, {}); }
  void pop_after(uint64_t ns) { writers[0].end(stack_of(Domain::kRoctx), now += ns); }

  trace::Trace& finish() {
    for (trace::ThreadWriter& writer : writers) writer.flush();
    scratch_.stream.process_end({1, 0, 1, 0}, now += 7);
    scratch_.stream.end({}, now + 100);
    return trace_.emplace(scratch_.folder);
  }

  uint64_t now = 1000;

 private:
  ScratchTrace scratch_;
  std::map<std::pair<Operation, std::string>, trace::ThreadWriter::Name> names_;
  std::optional<trace::Trace> trace_;

 public:
  std::deque<trace::ThreadWriter> writers;
};

// Ranges of two domains that cross, spans that change threads, marks, and some left open.
trace::Trace& scribble(Sketch& sketch, uint64_t seed) {
  std::mt19937_64 random(seed);
  constexpr std::array kDomains = {Domain::kRoctx, Domain::kOpenMp};
  std::map<std::pair<size_t, size_t>, int> open;
  std::vector<uint64_t> spans;
  for (uint64_t step = 1; step <= 600; ++step) {
    sketch.now += random() % 100 == 0 ? random() % 20'000 : random() % 40;
    const size_t thread = random() % sketch.writers.size();
    trace::ThreadWriter& writer = sketch.writers[thread];
    const std::string text(1 + random() % 4, 'x');
    const size_t domain = random() % 8 == 0 ? 1 : 0;
    int& depth = open[{thread, domain}];
    const uint64_t choice = random() % 20;
    if (choice < 8 && depth < 4) {
      writer.begin(sketch.name(domain == 0 ? kRangePush : kImplicitTask, text), sketch.now, {});
      ++depth;
    } else if (choice < 16 && depth > 0) {
      writer.end(stack_of(kDomains[domain]), sketch.now);
      --depth;
    } else if (choice == 16 && spans.size() < 3) {
      writer.start(sketch.name(kRangeStart, text), sketch.now, spans.emplace_back(step), {});
    } else if (choice == 17 && !spans.empty()) {
      std::swap(spans.back(), spans[random() % spans.size()]);
      writer.stop(Domain::kRoctx, sketch.now, spans.back());
      spans.pop_back();
    } else if (choice == 18) {
      writer.mark(sketch.name(kRoctxMark, text), sketch.now, {});
    } else if (choice == 19) {
      writer.flush();
    }
  }
  trace::Trace& trace = sketch.finish();
  trace.events_per_share = 100;
  return trace;
}

Timeline timeline_of(trace::Trace& trace, const report::TimelineOptions& options = {}) {
  Timeline timeline;
  trace::run_passes(trace, {timeline_pass(trace, options, timeline)});
  return timeline;
}

report::Flame flame_of(trace::Trace& trace, size_t most_frames) {
  report::Flame flame;
  trace::run_passes(trace, {flame_pass(most_frames, flame)});
  return flame;
}

report::NameKey roctx_key(std::string_view text) { return analysis::name_hash("roctx", "", text); }

void for_each_row(const Timeline& timeline, const auto& visit) {
  for (const trace::Thread* thread : timeline.threads) {
    for (const Layer* layer : {&timeline.nested, &timeline.lanes}) {
      for (const report::Row& row : layer->rows_of(thread->index)) visit(*thread, *layer, row);
    }
  }
}

TEST(Timeline, HasEachEventAsItIsWhereAllFit) {
  holds([](uint64_t seed) {
    Sketch sketch(3);
    trace::Trace& trace = scribble(sketch, seed);
    using Seen = std::tuple<uint32_t, uint64_t, uint64_t, bool>;
    std::multiset<Seen> drawn;
    std::multiset<Seen> recorded;
    for_each_row(timeline_of(trace), [&](auto& thread, auto& /*layer*/, const report::Row& row) {
      for (const Box& box : row)
        drawn.emplace(thread.tid, box.start_ns, box.end_ns, box.unfinished);
    });
    for (const SeenEvent& event : read_events(trace)) {
      recorded.emplace(event.tid, event.start_ns, event.end_ns, event.unfinished);
    }
    RC_ASSERT(drawn == recorded);
  });
}

TEST(Timeline, KeepsOrderCountsAndTimeWithinAnyBudget) {
  holds([](uint64_t seed) {
    Sketch sketch(3);
    trace::Trace& trace = scribble(sketch, seed);
    const size_t budget = 60 + seed % 100;
    const Timeline timeline = timeline_of(trace, {.boxes = budget});
    RC_ASSERT(timeline.nested.resolution_ns() != 0U);
    RC_ASSERT(std::max(timeline.nested.size(), timeline.lanes.size()) <= budget);

    std::map<uint32_t, std::pair<uint64_t, uint64_t>> drawn;
    std::map<uint32_t, std::pair<uint64_t, uint64_t>> recorded;
    for_each_row(timeline, [&](auto& thread, const Layer& layer, const report::Row& row) {
      uint64_t last_end = 0;
      for (const Box& box : row) {
        RC_ASSERT(std::exchange(last_end, box.end_ns) <= box.start_ns);
        RC_ASSERT(box.busy_ns <= box.end_ns - box.start_ns);
        RC_ASSERT(box.count == 1 || box.end_ns - box.start_ns < 2 * layer.resolution_ns());
        drawn[thread.tid].first += box.count;
        drawn[thread.tid].second += box.busy_ns;
      }
    });
    for (const SeenEvent& event : read_events(trace)) {
      ++recorded[event.tid].first;
      recorded[event.tid].second += event.end_ns - event.start_ns;
    }
    RC_ASSERT(drawn == recorded);
  });
}

TEST(Timeline, NestsTheSameHoweverTheTraceIsShared) {
  holds([](uint64_t seed) {
    Sketch sketch(3);
    trace::Trace& trace = scribble(sketch, seed);
    RC_ASSERT(trace::divide(trace).size() > 1U);
    const Timeline shared = timeline_of(trace, {.boxes = 100});
    trace.events_per_share = 1'000'000;
    RC_ASSERT(shared.nested.threads() == timeline_of(trace, {.boxes = 100}).nested.threads());
  });
}

TEST(Timeline, NamesAggregatesInProportionToTime) {
  Sketch sketch(1);
  for (int step = 0; step < 20'000; ++step) {
    for (const auto& [name, ns] : {std::pair("a", 10U), {"a", 10U}, {"a", 10U}, {"b", 70U}}) {
      sketch.push(name);
      sketch.pop_after(ns);
    }
  }
  const Timeline timeline = timeline_of(sketch.finish(), {.boxes = 4000});
  const report::Row& row = timeline.nested.rows_of(0)[Timeline::kFirstDepthRow];
  const auto named_a = std::ranges::count(row, roctx_key("a"), &Box::name);
  EXPECT_NEAR(static_cast<double>(named_a) / static_cast<double>(row.size()), 0.3, 0.04);
}

TEST(Timeline, CountsWhatHasNoRow) {
  Sketch sketch(3);
  for (size_t at = 0; at < report::kMostDepthRows + 5; ++at) sketch.push("deep");
  for (size_t id = 1; id <= report::kMostLanes + 2; ++id) {
    sketch.writers[1].start(sketch.name(kRangeStart, "wide"), sketch.now, id, {});
  }
  sketch.writers[2].mark(sketch.name(kRoctxMark, "quiet"), sketch.now, {});
  const Timeline timeline = timeline_of(sketch.finish(), {.threads = 2});
  EXPECT_EQ(timeline.undrawn, 7U);
  EXPECT_EQ(timeline.threads_left_out, 1U);
  ASSERT_EQ(timeline.threads.size(), 2U);
  EXPECT_EQ(report::RowCounts(timeline, *timeline.threads[0]).depths, report::kMostDepthRows);
  EXPECT_EQ(report::RowCounts(timeline, *timeline.threads[1]).lanes, report::kMostLanes);
}

TEST(Zoom, GivesFromTheTraceWhatAnExactTimelineHas) {
  holds([](uint64_t seed) {
    Sketch sketch(3);
    trace::Trace& trace = scribble(sketch, seed);
    std::mt19937_64 random(seed);
    if (random() % 2 == 0)
      trace.filter.window = {2000 + random() % 4000, sketch.now - random() % 4000};
    const report::Contents exact = report::read_contents(trace, {});
    const report::Names names(trace, exact);
    Timeline coarse = exact.timeline;
    coarse.nested.coarsen_to(uint64_t{64} << random() % 10);

    for (int turn = 0; turn < 8; ++turn) {
      const uint64_t from = (turn == 0 ? sketch.now - 500 : random() % sketch.now) - trace.start_ns;
      const report::Zoom zoom{from, from + random() % 10'000, 10'000, {0, 1, 2}};
      RC_ASSERT(boxes_of(zoom, trace, coarse, names) ==
                boxes_of(zoom, trace, exact.timeline, names));
    }
  });
}

TEST(Flame, KeepsTheHeaviestPathsAndSumsUpTheRest) {
  Sketch sketch(1);
  sketch.push("outer");
  for (uint64_t ns = 1; ns <= 100; ++ns) {
    sketch.push(std::to_string(ns));
    sketch.pop_after(ns);
  }
  sketch.pop_after(0);
  const report::Flame flame = flame_of(sketch.finish(), 8);
  const std::vector<report::Frame> expected = {{0, roctx_key("outer"), 1, 5050},
                                               {1, roctx_key("100"), 1, 100},
                                               {1, roctx_key("99"), 1, 99},
                                               {1, report::kNoName, 98, 5050 - 199}};
  EXPECT_EQ(flame.frames, expected);
  EXPECT_EQ(flame.longest.at(roctx_key("3")).start_ns, 1003U);
}

TEST(Flame, StopsAtItsDepthButFindsTheLongestBelow) {
  Sketch sketch(1);
  for (int depth = 0; depth < 1000; ++depth) sketch.push("deep");
  sketch.push("leaf");
  sketch.pop_after(42);
  const report::Flame flame = flame_of(sketch.finish(), 10'000);
  EXPECT_EQ(flame.frames.size(), report::kMostFlameDepth);
  EXPECT_EQ(flame.frames.back().count, 1U);
  EXPECT_EQ(flame.longest.at(roctx_key("leaf")).duration_ns, 42U);
}

}  // namespace
}  // namespace furrow::testing
