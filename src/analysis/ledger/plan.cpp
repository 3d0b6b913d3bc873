#include "analysis/ledger/plan.h"

#include <algorithm>
#include <map>

#include "trace/replay.h"

namespace furrow::analysis {
namespace {

// The main thread lives as long as its process, as far as the trace shows that.
trace::Window life_of(const trace::Thread& thread, const trace::Trace& trace, uint64_t last_ns) {
  // Libraries' constructors take some milliseconds. A longer silence is the program's own start-up.
  constexpr uint64_t kLongestLoadNs = 50'000'000;
  const trace::Process& process = *thread.process;
  trace::Window life{thread.chunks.front().first_ns, thread.chunks.back().last_ns};
  if (thread.tid != process.pid) return life;
  life.to_ns = last_ns;
  if (!has_holes(trace) && life.from_ns > process.start_ns + kLongestLoadNs)
    life.from_ns = process.start_ns;
  return life;
}

// The first few main threads, and the few with most events.
std::vector<bool> threads_that_may_step(const trace::Trace& trace, const trace::Filter& asked) {
  constexpr size_t kFew = 4;
  std::vector<bool> chosen(trace.threads.size());
  std::vector<std::pair<uint64_t, size_t>> by_events;
  size_t mains = 0;
  for (const trace::Thread& thread : trace.threads) {
    if (thread.chunks.empty() || thread.is_device() || !asked.keeps(thread)) continue;
    uint64_t events = 0;
    for (const trace::ChunkEntry& chunk : thread.chunks) events += chunk.events;
    by_events.emplace_back(~events, thread.index);
    chosen[thread.index] = thread.tid == thread.process->pid && mains++ < kFew;
  }
  std::ranges::sort(by_events);
  by_events.resize(std::min(by_events.size(), kFew));
  for (const auto& [events, index] : by_events) chosen[index] = true;
  return chosen;
}

// Finds the ranges that run once in each run of another. They would tell the same steps as that
// one.
class EchoFinder {
 public:
  void next_chunk(const trace::Thread& /*thread*/) {}

  void begin(const trace::Thread& /*thread*/, trace::Range& range, const trace::Range* parent) {
    if (range.label->memo == nullptr) range.label->memo = &tallies_[range.label->name];
    auto& tally = *static_cast<Tally*>(range.memo = range.label->memo);
    const auto* above = parent == nullptr ? nullptr : static_cast<const Tally*>(parent->memo);
    tally.parent = tally.count++ == 0 || tally.parent == above ? above : nullptr;
  }

  void end(const trace::Thread& /*thread*/, const trace::Range& /*range*/, trace::Ending /*ending*/,
           size_t /*depth*/) {}
  void suspend(const trace::Thread& /*thread*/, const trace::Range& /*range*/) {}
  void span(const trace::Thread& /*thread*/, const trace::Event& /*event*/,
            trace::Ending /*ending*/) {}
  void mark(const trace::Thread& /*thread*/, const trace::Event& /*event*/) {}
  void counter(const trace::Thread& /*thread*/, const trace::Event& /*event*/) {}

  [[nodiscard]] Plan::Names echoes() const {
    constexpr uint64_t kLeastToTell = 100;
    Plan::Names names;
    for (const auto& [name, tally] : tallies_) {
      if (tally.parent == nullptr || tally.count < kLeastToTell) continue;
      const auto [least, most] = std::minmax(tally.count, tally.parent->count);
      if (most - least <= 1) names.insert(name);
    }
    return names;
  }

 private:
  struct Tally {
    uint64_t count = 0;
    const Tally* parent = nullptr;  // if it always has the same
  };

  std::map<std::string, Tally> tallies_;
};

// From a few chunks in the middle, and only where the thread is long enough for it to save time.
Plan::Names echoes_on(const trace::Thread& thread, const trace::Trace& trace) {
  constexpr size_t kSampled = 4;
  if (thread.chunks.size() < 16 * kSampled) return {};
  const trace::ChunkEntry* first = &thread.chunks[thread.chunks.size() / 2];
  const trace::Window period = trace.period();
  EchoFinder finder;
  trace::replay_nested(trace, thread,
                       {period.clamp(first->first_ns), period.clamp(first[kSampled].first_ns)},
                       finder);
  return finder.echoes();
}

}  // namespace

bool has_holes(const trace::Trace& trace) {
  return trace.has(Notice::kPaused) || trace.has(Notice::kOutsideWindow) ||
         trace.has(Notice::kOutsideCapture);
}

Plan::Plan(const trace::Trace& trace, const trace::Filter& asked)
    : roster(trace),
      counts_gaps(!has_holes(trace)),
      lives(trace.threads.size()),
      may_step(threads_that_may_step(trace, asked)) {
  for (const trace::Process& process : trace.processes) {
    uint64_t last_ns = 0;
    for (const trace::Thread* thread : process.threads) {
      if (!thread->chunks.empty()) last_ns = std::max(last_ns, thread->chunks.back().last_ns);
    }
    for (const trace::Thread* thread : process.threads) {
      if (!thread->chunks.empty()) lives[thread->index] = life_of(*thread, trace, last_ns);
      if (may_step[thread->index] && trace.is_ours(process))
        echoes[thread->index] = asked.chooses_names() ? Names() : echoes_on(*thread, trace);
    }
  }
}

}  // namespace furrow::analysis
