#include "analysis/summary/functions.h"

#include <cereal/types/array.hpp>
#include <cmath>

#include "analysis/arithmetic.h"
#include "analysis/serialize.h"
#include "analysis/summary/partial_summary.h"
#include "analysis/thread_profile.h"

namespace furrow::analysis {
namespace {

// What one reader has found.
struct PartialFunctions {
  struct Part {
    void serialize(auto& archive) { archive(thread, active, idle, idle_threads); }

    const trace::Thread* thread = nullptr;
    CallTree active;
    CallTree idle;
    size_t idle_threads = 0;
  };

  void serialize(auto& archive) { archive(samples, threads, groups); }

  void merge(const PartialFunctions& later) {
    samples.all += later.samples.all;
    samples.with_stack += later.samples.with_stack;
    samples.cut += later.samples.cut;
    threads.insert(threads.end(), later.threads.begin(), later.threads.end());
    for (const auto& [key, theirs] : later.groups) {
      Part& ours = groups[key];
      ours.thread = theirs.thread;
      ours.active.merge(theirs.active);
      ours.idle.merge(theirs.idle);
      ours.idle_threads += theirs.idle_threads;
    }
  }

  SampleCounts samples;
  std::vector<SampledThread> threads;
  std::map<GroupKey, Part> groups;
};

class FunctionSummarizer {
 public:
  explicit FunctionSummarizer(Grouping by) : by_(by) {}

  void add(const ThreadProfile& profile, const trace::CallStacks& stacks) {
    const trace::Thread& thread = *profile.thread;
    partial.threads.push_back({&thread, profile.times, profile.is_idle});
    const bool is_grouped = by_ != Grouping::kNone && by_ != Grouping::kRange;
    PartialFunctions::Part& group =
        partial.groups[is_grouped ? GroupKey::of(thread, by_) : GroupKey()];
    // After an exec, the later program names the group.
    if (is_grouped) group.thread = &thread;
    group.idle_threads += profile.is_idle ? 1 : 0;
    profile.add_to(group.active, group.idle, stacks);

    for (const auto& [stack, tally] : profile.stacks) {
      partial.samples.all += tally.samples;
      if (stack == trace::CallStackId{}) continue;
      const auto [place, callers] = stacks.top_of(stack);
      if (callers == trace::CallStackId{} && *place == trace::Place::kernel()) continue;
      partial.samples.with_stack += tally.samples;
      if (is_cut(stack, stacks)) partial.samples.cut += tally.samples;
    }
    is_cut_.clear();
  }

  PartialFunctions partial;

 private:
  // Stacks come in order of number, and so each after those of its callers that were sampled.
  bool is_cut(trace::CallStackId stack, const trace::CallStacks& stacks) {
    static const trace::Place kCut = trace::Place::cut();
    for (trace::CallStackId at = stack; at != trace::CallStackId{};) {
      if (const auto known = is_cut_.find(at); known != is_cut_.end())
        return is_cut_[stack] = known->second;
      const auto [place, callers] = stacks.top_of(at);
      if (*place == kCut) return is_cut_[stack] = true;
      at = callers;
    }
    return is_cut_[stack] = false;
  }

  Grouping by_;
  std::unordered_map<trace::CallStackId, bool> is_cut_;  // of one thread's stacks
};

void note_ways(FunctionSummary& summary) {
  std::map<trace::SamplingWay, std::pair<uint64_t, uint64_t>> ways;  // CPU time and period
  for (const SampledThread& each : summary.threads) {
    const trace::Sampling& sampling = each.thread->process->sampling;
    ways[sampling.way].first += each.times.cpu_ns();
    ways[sampling.way].second = sampling.period_ns;
  }
  for (const auto& [way, use] : ways) summary.ways.push_back(way);
  std::ranges::stable_sort(summary.ways, std::greater(), [&](auto way) { return ways[way].first; });
  if (!ways.empty()) summary.period_ns = ways[summary.ways[0]].second;
}

}  // namespace

double FunctionGroup::share_of(const StateTimes& part) const {
  return ratio(part.cpu_ns(), times.cpu_ns());
}

double FunctionSummary::rate_hz() const { return ratio(1'000'000'000, period_ns); }

double FunctionSummary::whole_share() const {
  return samples.with_stack == 0 ? NAN : 1 - ratio(samples.cut, samples.with_stack);
}

FunctionSummary summarize_functions(cluster::RankGroup& readers, trace::Trace& trace,
                                    const FunctionOptions& options) {
  // The filter's patterns are for the functions here, and must hide no range from `inside`.
  const trace::Filter filter = trace.filter;
  trace.filter.included.clear();
  trace.filter.excluded.clear();
  FunctionSummarizer summarizer(options.by);
  profile_threads(trace, options.inside, std::bind_front(&FunctionSummarizer::add, &summarizer));
  trace.filter = filter;

  PartialFunctions& partial = summarizer.partial;
  reduce(readers, trace, nullptr, partial, [&](const auto& later) { partial.merge(later); });
  FunctionSummary summary{options, {}, 0, partial.samples, std::move(partial.threads), {}};
  note_ways(summary);
  for (auto& [key, part] : partial.groups) {
    summary.groups.push_back({part.thread, part.active.totals()[CallTree::kRoot], part.idle_threads,
                              FunctionTable(part.active, part.idle, options.extras)});
    part = {};
  }
  return summary;
}

FunctionSummary summarize_functions(trace::Trace& trace, const FunctionOptions& options) {
  cluster::RankGroup alone;
  return summarize_functions(alone, trace, options);
}

}  // namespace furrow::analysis
