// The samples that exports and the page show: those that the filter of time and threads keeps, and
// that lie in a range whose name it asks for.
#pragma once

#include <vector>

#include "analysis/call_tree.h"

namespace furrow::output {

// As analysis::graft_samples, but an empty stack gets a frame, so no node is the root.
void graft_shown_samples(
    const trace::Trace& trace, analysis::CallTree& tree,
    const std::function<void(const trace::Sample&, analysis::CallTree::NodeId)>& take);

// What this reader's sampled threads did in those samples.
class ThreadTimes {
 public:
  explicit ThreadTimes(const trace::Trace& trace);

  [[nodiscard]] const analysis::StateTimes& of(const trace::Thread& sampled) const {
    return times_[sampled.index];
  }
  // As analysis/thread_profile.h judges it.
  [[nodiscard]] bool is_idle(const trace::Thread& sampled) const { return is_idle_[sampled.index]; }
  // An idle thread's time on the CPU counts as any other's.
  [[nodiscard]] bool is_idle(const trace::Sample& sample) const {
    return is_blocked(sample.state) && is_idle(*sample.thread);
  }

 private:
  std::vector<analysis::StateTimes> times_;
  std::vector<bool> is_idle_;
};

}  // namespace furrow::output
