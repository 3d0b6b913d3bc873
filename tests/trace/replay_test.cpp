// Writes random programs of events, and compares what is read back with a plain model.

#include "trace/read/replay.h"

#include <fstream>
#include <random>

#include "analysis/arithmetic.h"
#include "analysis/summary/summary.h"

#include "support/property.h"
#include "support/scratch_trace.h"
#include "trace/write/thread_writer.h"

namespace furrow::testing {
namespace {

using trace::ThreadWriter;

class ModelThread {
 public:
  ModelThread(trace::StreamWriter& stream, uint32_t tid) : writer(stream, {1, tid, 1, tid}) {}

  void pass_time(uint64_t ns) {
    if (!open.empty()) open.back().second.self_ns += ns;
  }

  ThreadWriter writer;
  std::vector<std::pair<Domain, SeenEvent>> open;
};

class ModelProcess {
 public:
  explicit ModelProcess(trace::StreamWriter& stream) : stream_(stream) {
    for (uint32_t tid = 1; tid <= 3; ++tid) threads_.emplace_back(stream, tid);
  }

  void take_step(std::mt19937_64& random) {
    // Now and then a gap that does not fit in a delta.
    pass_time(random() % 500 == 0 ? uint64_t{5} << 30 : random() % 1000);
    ModelThread& thread = threads_[random() % threads_.size()];
    const ThreadWriter::Args args = {random(), random() % 4, now_};
    const std::string text(random() % 5, 'x');
    switch (random() % 10) {
      case 0:
      case 1: begin(thread, operation("roctxRangePushA"), text, args); break;
      case 2: begin(thread, operation("implicit_task"), text, args); break;
      case 3:
      case 4: end(thread, Domain::kRoctx); break;
      case 5: end(thread, Domain::kOpenMp); break;
      case 6:
        thread.writer.mark(name(operation("task_create"), text), now_, args);
        done_.push_back(event(thread, operation("task_create"), text, args));
        break;
      case 7:
        thread.writer.start(name(operation("roctxRangeStartA"), text), now_, ++last_span_, args);
        spans_[last_span_] = event(thread, operation("roctxRangeStartA"), text, args);
        break;
      case 8: stop(thread, random() % (last_span_ + 1)); break;
      default:
        if (random() % 20 == 0) thread.writer.flush_and_shrink();
    }
  }

  void flush() {
    for (ModelThread& thread : threads_) thread.writer.flush();
  }

  std::vector<SeenEvent> finish() {
    pass_time(7);
    for (ModelThread& thread : threads_) {
      thread.writer.flush();
      for (auto& [domain, range] : thread.open) close(range, true);
    }
    for (auto& [id, span] : spans_) close(span, true);
    stream_.process_end({1, 0, 1, 0}, now_);
    stream_.end({}, now_ + 100);
    std::ranges::sort(done_);
    return done_;
  }

 private:
  void pass_time(uint64_t ns) {
    now_ += ns;
    for (ModelThread& thread : threads_) thread.pass_time(ns);
  }

  ThreadWriter::Name& name(Operation operation, const std::string& text) {
    return names_.try_emplace({operation, text}, operation, text).first->second;
  }

  [[nodiscard]] SeenEvent event(const ModelThread& thread, Operation operation,
                                const std::string& text, const ThreadWriter::Args& args) const {
    const OperationSpec& spec = spec_of(operation);
    return {thread.writer.origin().tid,
            now_,
            now_,
            text,
            spec.shape,
            {args.begin(), args.begin() + spec.arg_count()}};
  }

  void close(SeenEvent event, bool unfinished) {
    event.end_ns = now_;
    event.unfinished = unfinished;
    done_.push_back(std::move(event));
  }

  void begin(ModelThread& thread, Operation operation, const std::string& text,
             const ThreadWriter::Args& args) {
    thread.writer.begin(name(operation, text), now_, args);
    thread.open.emplace_back(spec_of(operation).domain, event(thread, operation, text, args));
  }

  void end(ModelThread& thread, Domain domain) {
    for (auto range = thread.open.end(); range != thread.open.begin();) {
      if ((--range)->first != domain) continue;
      thread.writer.end(stack_of(domain), now_);
      close(range->second, false);
      thread.open.erase(range);
      return;
    }
  }

  void stop(ModelThread& thread, uint64_t id) {
    const auto span = spans_.lower_bound(id);
    if (span == spans_.end()) return;
    thread.writer.stop(Domain::kRoctx, now_, span->first);
    close(span->second, false);
    spans_.erase(span);
  }

  trace::StreamWriter& stream_;
  std::deque<ModelThread> threads_;
  std::map<std::pair<Operation, std::string>, ThreadWriter::Name> names_;
  std::map<uint64_t, SeenEvent> spans_;
  std::vector<SeenEvent> done_;
  uint64_t now_ = 1;
  uint64_t last_span_ = 0;
};

std::vector<SeenEvent> write_model(ScratchTrace& scratch, std::mt19937_64& random, size_t steps,
                                   bool flush_often = false) {
  scratch.tick_in_nanoseconds();
  ModelProcess model(scratch.stream);
  for (size_t step = 0; step < steps; ++step) {
    model.take_step(random);
    if (flush_often && step % 16 == 0) model.flush();
  }
  return model.finish();
}

trace::Filter some_filter(std::mt19937_64& random, const std::vector<SeenEvent>& events) {
  const auto some_time = [&] { return events[random() % events.size()].start_ns + random() % 2; };
  trace::Filter filter;
  if (random() % 3 != 0) filter.window.from_ns = some_time();
  if (random() % 3 != 0) filter.window.to_ns = std::max(some_time(), filter.window.from_ns + 1);
  if (random() % 3 == 0) filter.threads = {"[13]"};
  if (random() % 3 == 0) filter.excluded = {"x", "xxx"};
  return filter;
}

bool round_trips(uint64_t seed, size_t steps) {
  ScratchTrace scratch;
  std::mt19937_64 random(seed);
  const std::vector<SeenEvent> expected = write_model(scratch, random, steps);
  trace::Trace trace(scratch.folder);
  return read_events(trace) == expected && trace.notices.empty();
}

TEST(Replay, GivesBackWhatWasWritten) {
  holds([](uint64_t seed) { RC_ASSERT(round_trips(seed, *rc::gen::inRange<size_t>(0, 2000))); });
}

TEST(Replay, GivesWhatTheFilterKeepsCutToItsWindow) {
  holds([](uint64_t seed) {
    ScratchTrace scratch;
    std::mt19937_64 random(seed);
    const std::vector<SeenEvent> all = write_model(scratch, random, 600, seed % 2 == 0);
    trace::Trace trace(scratch.folder);
    const trace::Filter& filter = trace.filter = some_filter(random, all);

    std::vector<SeenEvent> expected;
    std::map<uint32_t, std::vector<trace::Window>> covered;
    for (SeenEvent event : all) {
      if (event.start_ns >= filter.window.to_ns || event.end_ns < filter.window.from_ns ||
          !filter.keeps("", event.name) || (!filter.threads.empty() && event.tid == 2)) {
        continue;
      }
      event.start_ns = filter.window.clamp(event.start_ns);
      event.end_ns = filter.window.clamp(event.end_ns);
      event.unfinished &= event.end_ns < filter.window.to_ns;
      event.self_ns = 0;
      if (event.shape == Shape::kRange)
        covered[event.tid].push_back({event.start_ns, event.end_ns});
      expected.push_back(event);
    }
    std::vector<SeenEvent> found = read_events(trace);
    uint64_t self_ns = 0;
    for (SeenEvent& event : found) {
      self_ns += std::exchange(event.self_ns, 0);
      event.unfinished &= event.end_ns < filter.window.to_ns;
    }
    for (const auto& [tid, windows] : covered) self_ns -= analysis::union_of(windows);
    std::ranges::sort(expected);
    std::ranges::sort(found);
    RC_ASSERT((found == expected && trace.notices.empty()));
    RC_ASSERT(self_ns == 0U);
  });
}

TEST(Passes, GiveTheSameHoweverTheTraceIsDividedOrDamaged) {
  const auto figures = [](trace::Trace& trace, uint64_t events_per_share) {
    trace.events_per_share = events_per_share;
    const auto summary = analysis::summarize(trace, {.by = analysis::Grouping::kThread});
    std::vector<uint64_t> all = {summary.mark_count, summary.unfinished_count,
                                 trace.notices.size()};
    for (const analysis::Group& group : summary.groups) {
      for (const analysis::Row* row : group.ranges.rows) {
        const analysis::Durations& durations = row->durations;
        all.insert(all.end(), {row->self_ns, row->total_ns(), row->unfinished, durations.count(),
                               durations.total(), durations.max(), durations.percentile(50)});
      }
    }
    return all;
  };
  size_t most_shares = 0;
  holds([&](uint64_t seed) {
    ScratchTrace scratch;
    std::mt19937_64 random(seed);
    const std::vector<SeenEvent> all = write_model(scratch, random, 600, true);
    trace::Trace trace(scratch.folder);
    if (random() % 2 == 0) trace.filter = some_filter(random, all);
    std::fstream file(trace.streams[0].path);
    for (const trace::Thread& thread : trace.threads) {
      for (const trace::ChunkEntry& chunk : thread.chunks) {
        if (seed % 2 == 0 && random() % 5 == 0)
          file.seekp(static_cast<long>(chunk.offset + sizeof(trace::ChunkHeader))) << "broken";
      }
    }
    file.close();
    const std::vector<uint64_t> whole = figures(trace, 1 << 20);
    RC_ASSERT(figures(trace, 1) == whole);
    most_shares = std::max(most_shares, trace::divide(trace).size());
  });
  EXPECT_GT(most_shares, 8);
}

// By domain, name and tid.
using Places = std::map<std::tuple<std::string, std::string, uint32_t>, std::vector<trace::Window>>;

// Returns the self time of all nested ranges: the time in which a thread was in any.
uint64_t list_ranges(trace::Trace& trace, Places& all, Places& nested) {
  std::map<uint32_t, std::vector<trace::Window>> busy;
  for (const SeenEvent& event : read_events(trace)) {
    if (event.shape == Shape::kMark) continue;
    const trace::Window window{event.start_ns, event.end_ns};
    const bool is_task = event.args.size() == spec_of(operation("implicit_task")).arg_count();
    const Places::key_type place{is_task ? "openmp" : "roctx", event.name, event.tid};
    all[place].push_back(window);
    if (event.shape != Shape::kRange) continue;
    nested[place].push_back(window);
    busy[event.tid].push_back(window);
  }
  uint64_t ns = 0;
  for (const auto& [tid, windows] : busy) ns += analysis::union_of(windows);
  return ns;
}

// The model's five names recur through each other, and nested and start/stop ranges share them.
TEST(Summary, CountsEachMomentOfAThreadOnce) {
  uint64_t repeated_ns = 0;
  holds([&](uint64_t seed) {
    ScratchTrace scratch;
    std::mt19937_64 random(seed);
    const std::vector<SeenEvent> written = write_model(scratch, random, 10 + random() % 600, true);
    trace::Trace trace(scratch.folder);
    if (!written.empty() && random() % 2 == 0) trace.filter = some_filter(random, written);
    trace.events_per_share = random() % 4 == 0 ? 1 << 20 : 1;
    Places all;
    Places nested;
    uint64_t self_ns = list_ranges(trace, all, nested);

    std::map<std::pair<std::string, std::string>, std::pair<uint64_t, uint32_t>> over_threads;
    const auto by_thread = analysis::summarize(trace, {.by = analysis::Grouping::kThread});
    uint64_t found_self_ns = 0;
    for (const analysis::Group& group : by_thread.groups) {
      const trace::Process& process = *group.thread->process;
      for (const analysis::Row* row : group.ranges.rows) {
        const std::string& domain = row->name->operation->domain;
        const Places::key_type place{domain, row->name->text, group.thread->tid};
        RC_ASSERT(row->total_ns() <= process.end_ns - process.start_ns);
        RC_ASSERT(row->total_ns() == analysis::union_of(all.at(place)));
        RC_ASSERT(row->self_ns <= row->total_ns());
        self_ns += row->total_ns() - analysis::union_of(nested[place]);  // of start/stop ranges
        auto& [total_ns, threads] = over_threads[{domain, row->name->text}];
        total_ns += row->total_ns();
        ++threads;
        repeated_ns += row->repeated_ns;
      }
      found_self_ns += group.self_ns;
    }
    RC_ASSERT(found_self_ns == self_ns);

    const auto plain = analysis::summarize(trace, {});
    for (const analysis::Group& group : plain.groups) {
      RC_ASSERT(group.self_ns == self_ns && group.ranges.rows.size() == over_threads.size());
      for (const analysis::Row* row : group.ranges.rows) {
        RC_ASSERT(over_threads.at({row->name->operation->domain, row->name->text}) ==
                  std::pair(row->total_ns(), row->threads));
      }
    }
    const auto tree = analysis::summarize(trace, {.by = analysis::Grouping::kThread, .tree = true});
    for (const analysis::Group& group : tree.groups) {
      for (const analysis::Row* row : group.ranges.rows) RC_ASSERT(tree.share_of(*row) <= 1);
    }
  });
  EXPECT_GT(repeated_ns, 0U);
}

TEST(Replay, CarriesOpenRangesAcrossFullChunks) {
  constexpr uint64_t kDepth = 50'000;
  ScratchTrace scratch;
  scratch.tick_in_nanoseconds();
  ThreadWriter writer(scratch.stream, {1, 1, 1, 1});
  ThreadWriter::Name name(operation("roctxRangePushA"), "level");
  for (uint64_t level = 0; level < kDepth; ++level) writer.begin(name, level, {});
  for (uint64_t level = 0; level < kDepth; ++level)
    writer.end(stack_of(Domain::kRoctx), kDepth + level);
  writer.flush();
  scratch.stream.end({}, 2 * kDepth);

  trace::Trace trace(scratch.folder);
  const std::vector<SeenEvent> events = read_events(trace);
  ASSERT_EQ(events.size(), kDepth);
  for (uint64_t level = 0; level < kDepth; ++level) {
    ASSERT_EQ(events[level].end_ns, 2 * kDepth - 1 - level);
    ASSERT_EQ(events[level].self_ns, level + 1 == kDepth ? 1U : 2U);
  }
}

}  // namespace
}  // namespace furrow::testing
