#include "analysis/diagnose/account/plan.h"

#include <algorithm>
#include <map>

#include "analysis/reading.h"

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
  if (!trace.has_holes() && life.from_ns > process.start_ns + kLongestLoadNs)
    life.from_ns = process.start_ns;
  return life;
}

// The first few main threads, and the few with most events.
std::vector<bool> threads_that_may_have_steps(const trace::Trace& trace,
                                              const trace::Filter& asked) {
  constexpr size_t kFew = 4;
  std::vector<bool> chosen(trace.threads.size());
  std::vector<std::pair<uint64_t, size_t>> by_events;
  size_t mains = 0;
  for (const trace::Thread& thread : trace.threads) {
    if (thread.chunks.empty() || thread.is_device() || !asked.keeps(thread)) continue;
    by_events.emplace_back(~event_count(thread), thread.index);
    chosen[thread.index] = thread.tid == thread.process->pid && mains++ < kFew;
  }
  std::ranges::sort(by_events);
  by_events.resize(std::min(by_events.size(), kFew));
  for (const auto& [events, index] : by_events) chosen[index] = true;
  return chosen;
}

// Finds the ranges that run once in each run of their parent, and so have the parent's periods.
class OncePerParentFinder : public trace::NullConsumer {
 public:
  void begin(const trace::Thread& /*thread*/, trace::Range& range, const trace::Range* parent) {
    Count& entry = memo_of(*range.label, [&]() -> Count& { return counts_[range.label->name]; });
    range.memo = &entry;
    const auto* above = parent == nullptr ? nullptr : static_cast<const Count*>(parent->memo);
    entry.parent = entry.count++ == 0 || entry.parent == above ? above : nullptr;
  }

  [[nodiscard]] Plan::Names once_per_parent() const {
    constexpr uint64_t kLeastCount = 100;
    Plan::Names names;
    for (const auto& [name, entry] : counts_) {
      if (entry.parent == nullptr || entry.count < kLeastCount) continue;
      const auto [least, most] = std::minmax(entry.count, entry.parent->count);
      if (most - least <= 1) names.insert(name);
    }
    return names;
  }

 private:
  struct Count {
    uint64_t count = 0;
    const Count* parent = nullptr;  // if it always has the same
  };

  std::map<std::string, Count> counts_;
};

// From a few chunks in the middle, and only where the thread is long enough for it to save time.
Plan::Names once_per_parent_on(const trace::Thread& thread, const trace::Trace& trace) {
  constexpr size_t kSampled = 4;
  if (thread.chunks.size() < 16 * kSampled) return {};
  const trace::ChunkEntry* first = &thread.chunks[thread.chunks.size() / 2];
  const trace::Window period = trace.period();
  OncePerParentFinder finder;
  trace::replay_nested(trace, thread,
                       {period.clamp(first->first_ns), period.clamp(first[kSampled].first_ns)},
                       finder);
  return finder.once_per_parent();
}

}  // namespace

Plan::Plan(const trace::Trace& of, const trace::Filter& asked)
    : trace(of),
      job_index(trace),
      counts_gaps(!trace.has_holes()),
      lives(trace.threads.size()),
      may_have_steps(threads_that_may_have_steps(trace, asked)) {
  for (const trace::Process& process : trace.processes) {
    uint64_t last_ns = 0;
    for (const trace::Thread* thread : process.threads) {
      if (!thread->chunks.empty()) last_ns = std::max(last_ns, thread->chunks.back().last_ns);
    }
    for (const trace::Thread* thread : process.threads) {
      if (!thread->chunks.empty()) lives[thread->index] = life_of(*thread, trace, last_ns);
      if (may_have_steps[thread->index] && trace.is_ours(process))
        once_per_parent[thread->index] =
            asked.chooses_names() ? Names() : once_per_parent_on(*thread, trace);
    }
  }
}

}  // namespace furrow::analysis
