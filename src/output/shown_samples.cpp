#include "output/shown_samples.h"

#include "analysis/thread_profile.h"

namespace furrow::output {

using analysis::CallTree;

void graft_shown_samples(const trace::Trace& trace, CallTree& tree,
                         const std::function<void(const trace::Sample&, CallTree::NodeId)>& take) {
  CallTree one_frame;
  one_frame.places = {analysis::unknown_place()};
  one_frame.nodes.emplace_back();
  CallTree::NodeId unknown = CallTree::kRoot;
  const auto take_with_frame = [&](const trace::Sample& sample, CallTree::NodeId node) {
    if (node != CallTree::kRoot) return take(sample, node);
    if (unknown == CallTree::kRoot) unknown = tree.merge(one_frame).back();
    take(sample, unknown);
  };
  analysis::graft_samples(trace, tree, take_with_frame, trace.filter.included);
}

ThreadTimes::ThreadTimes(const trace::Trace& trace)
    : times_(trace.sampled_threads.size()), is_idle_(times_.size()) {
  analysis::profile_threads(
      trace, trace.filter.included,
      [this](const analysis::ThreadProfile& profile, const trace::CallStacks& /*stacks*/) {
        times_[profile.thread->index] = profile.times;
        is_idle_[profile.thread->index] = profile.is_idle;
      });
}

}  // namespace furrow::output
