// The summary of a trace's samples.
#pragma once

#include <string>
#include <vector>

#include "analysis/summary/function_table.h"
#include "analysis/summary/summary.h"

namespace furrow::analysis {

struct FunctionOptions {
  Grouping by = Grouping::kNone;
  std::vector<std::string> inside{};  // patterns of the ranges whose samples alone count
  FunctionTable::Extras extras{};
};

struct SampledThread {
  void serialize(auto& archive) { archive(thread, times, is_idle); }

  const trace::Thread* thread = nullptr;
  StateTimes times{};
  bool is_idle = false;
};

struct FunctionGroup {
  // Of the group's CPU time.
  [[nodiscard]] double share_of(const StateTimes& part) const;

  const trace::Thread* thread;  // one of its threads; null with no grouping
  StateTimes times;             // without idle waits
  size_t idle_threads;
  FunctionTable table;
};

struct SampleCounts {
  void serialize(auto& archive) { archive(all, with_stack, cut); }

  uint64_t all = 0;
  uint64_t with_stack = 0;  // that has a frame of code
  uint64_t cut = 0;         // of those
};

struct FunctionSummary {
  // Of the samples with a stack, those that reach their thread's start. Not a number with none.
  [[nodiscard]] double whole_share() const;
  [[nodiscard]] double rate_hz() const;

  FunctionOptions options;
  std::vector<trace::SamplingWay> ways;  // that gave any of the samples, the most used first
  uint64_t period_ns = 0;                // of that one
  SampleCounts samples;
  std::vector<SampledThread> threads;
  std::vector<FunctionGroup> groups;
};

// All the readers that opened the trace together call this, and the first gets the result.
// Samples are not grouped by range.
FunctionSummary summarize_functions(cluster::RankGroup& readers, trace::Trace& trace,
                                    const FunctionOptions& options);
FunctionSummary summarize_functions(trace::Trace& trace, const FunctionOptions& options = {});

}  // namespace furrow::analysis
