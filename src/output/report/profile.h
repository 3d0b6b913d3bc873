// What the page shows of a trace's samples, in a size that does not grow with the run.
#pragma once

#include <string>
#include <vector>

#include "output/json_writer.h"
#include "output/report/stack_list.h"
#include "output/report/timeline.h"

namespace furrow::report {

// Threads that have a flame graph of their own.
struct ThreadGroup {
  enum class Kind : uint8_t { kAll, kIdle, kRank, kThread };

  Kind kind;
  std::string title;
  ListedTimes times{};
};

struct Profile {
  uint64_t samples = 0;
  std::vector<FunctionEntry> functions;  // with no idle waits
  std::vector<FunctionPath> stacks;      // the first is the empty one
  std::vector<ThreadGroup> groups;       // the first is of all threads, without idle waits
  std::vector<bool> is_idle;             // by sampled thread
};

// Also gives the finished timeline its rows of states, and the threads that have only those.
Profile read_profile(const trace::Trace& trace, const TimelineOptions& options, Timeline& timeline);

// The `Samples` of page/src/data.ts.
void add_profile(output::JsonWriter& json, const Profile& profile);

}  // namespace furrow::report
