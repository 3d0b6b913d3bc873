#include "analysis/thread_profile.h"

#include <optional>

#include "analysis/samples_in_ranges.h"
#include "base/lists.h"

namespace furrow::analysis {
namespace {

using trace::ThreadState;

bool is_nearly_all(uint64_t part_ns, const StateTimes& times) {
  return part_ns > times.all_ns() / 10 * 9;
}

bool is_main(const ThreadProfile& profile) {
  return profile.thread->tid == profile.thread->process->pid;
}

// Whether it only waits for work. A wait for a file, a pipe or a lock is a part of some work.
bool awaits_work(const StateTimes& times) {
  using enum ThreadState;
  return is_nearly_all(
      times[kPeers] + times[kSleep] + times[kSocket] + times[kOther] + times[kReady], times);
}

void mark_idle(const trace::Trace& trace, const trace::Process& process,
               std::vector<ThreadProfile>& threads) {
  const auto main = std::ranges::find_if(threads, is_main);
  const StateTimes of_main = main == threads.end() ? StateTimes() : main->times;
  const bool is_parent =
      is_nearly_all(of_main[ThreadState::kChild] + of_main[ThreadState::kReady], of_main) &&
      trace.sampled_processes.size() > 1;
  const bool is_launcher = trace.ranks != 0 && !process.rank.is_known();
  // Then the others' waits are what it waits for.
  const bool main_awaits_others = of_main[ThreadState::kPeers] > of_main.all_ns() / 2;
  for (ThreadProfile& each : threads) {
    const StateTimes& times = each.times;
    const bool is_pool = is_nearly_all(times[ThreadState::kPeers], times);
    const bool is_helper = is_pool || (awaits_work(times) && !main_awaits_others);
    each.is_idle =
        times.blocked_ns() != 0 && (is_launcher || (is_main(each) ? is_parent : is_helper));
  }
}

std::vector<ThreadProfile> profiles_in(const trace::Trace& trace, const trace::Process& process,
                                       const std::vector<std::string>& inside) {
  std::map<size_t, ThreadProfile> by_index;
  const auto add = [&](const trace::Sample& sample) {
    ThreadProfile& profile = by_index[sample.thread->index];
    profile.thread = sample.thread;
    profile.times[sample.state] += sample.weight_ns;
    ThreadProfile::Stack& stack = profile.stacks[sample.stack];
    stack.times[sample.state] += sample.weight_ns;
    ++stack.samples;
    stack.blocked_samples += is_blocked(sample.state) ? 1U : 0U;
  };
  inside.empty() ? read_samples(trace, process, add)
                 : read_samples_inside(trace, process, inside, add);
  auto threads =
      list_of<ThreadProfile>(by_index, [](auto& each) { return std::move(each.second); });
  if (inside.empty() && trace.filter.threads.empty() && trace.filter.pids.empty())
    mark_idle(trace, process, threads);
  return threads;
}

}  // namespace

void ThreadProfile::add_to(CallTree& active, CallTree& idle,
                           const trace::CallStacks& of_stream) const {
  for (CallTree* tree : {&active, &idle}) {
    if (tree == &idle && !is_idle) return;
    CallTree::Grafter grafter(*tree, of_stream);
    for (const auto& [stack, tally] : stacks) {
      StateTimes part = tally.times;
      if (is_idle) part = tree == &idle ? part.only_blocked() : part.without_blocked();
      if (part == StateTimes()) continue;
      const CallTree::NodeId node = grafter.node_of(stack);
      tree->nodes[node].self += part;
    }
  }
}

void profile_threads(
    const trace::Trace& trace, const std::vector<std::string>& inside,
    const std::function<void(const ThreadProfile&, const trace::CallStacks&)>& take) {
  std::optional<trace::CallStacks> stacks;
  const trace::Stream* loaded = nullptr;  // a stream's processes follow one another
  for (const trace::Process& process : trace.sampled_processes) {
    if (!trace.is_ours(process)) continue;
    const trace::Stream& stream = trace.streams[process.stream];
    for (const ThreadProfile& profile : profiles_in(trace, process, inside)) {
      if (std::exchange(loaded, &stream) != &stream) stacks.emplace(stream);
      take(profile, *stacks);
    }
  }
}

bool keeps_function(const trace::Filter& filter, const std::string& name) {
  // A function has no domain, so any that the filter keeps will do.
  return filter.keeps(filter.domains.empty() ? "" : filter.domains[0], name);
}

}  // namespace furrow::analysis
