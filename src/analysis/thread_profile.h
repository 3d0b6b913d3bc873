// Each sampled thread's time by stack, and which threads only stand by.
//
// A launcher, or a library's helper thread, is blocked for nearly all of a run. Summed with the
// rest, such waits would hide those that hold the program up, so they are kept apart as *idle*.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "analysis/call_tree.h"

namespace furrow::analysis {

struct ThreadProfile {
  struct Stack {
    StateTimes times;
    uint64_t samples = 0;
    uint64_t blocked_samples = 0;
  };

  // Its waits go to `idle` if it is that, and all other time to `active`.
  void add_to(CallTree& active, CallTree& idle, const trace::CallStacks& of_stream) const;

  const trace::Thread* thread = nullptr;
  std::map<trace::CallStackId, Stack> stacks{};
  StateTimes times{};
  bool is_idle = false;
};

// Calls `take` for each thread of this reader's streams that has samples which the filter keeps.
// With patterns `inside`, those are only the samples in ranges that match. No thread is idle if the
// user has chosen ranges or threads.
void profile_threads(
    const trace::Trace& trace, const std::vector<std::string>& inside,
    const std::function<void(const ThreadProfile&, const trace::CallStacks&)>& take);

// Whether the filter's patterns of names keep the function. They choose rows, and never samples.
bool keeps_function(const trace::Filter& filter, const std::string& name);

}  // namespace furrow::analysis
