#include "output/report/profile.h"

#include <fmt/core.h>

#include <set>

#include "output/shown_samples.h"
#include "output/state_strips.h"

namespace furrow::report {
namespace {

using trace::Thread;
using Kind = ThreadGroup::Kind;

constexpr size_t kMostRankGroups = 256;
constexpr size_t kMostThreadGroups = 64;
constexpr size_t kMostStacksOfAll = 20'000;
constexpr size_t kMostStacksOfOthers = 50'000;  // together

class ProfileReader {
 public:
  ProfileReader(const trace::Trace& trace, Timeline& timeline)
      : trace_(trace), timeline_(timeline), groups_of_(trace.sampled_threads.size()) {}

  Profile read(const TimelineOptions& options) {
    const std::vector<const Thread*> threads = busiest_first();
    choose_groups(threads);
    choose_rows(threads, options.threads);
    timeline_.states = Layer(options.state_boxes, 0);
    read_samples();
    list_stacks();
    for (const analysis::FunctionTimes& times : analysis::functions_of(tree_)) {
      FunctionEntry& entry = paths_.functions[paths_.number_of(times.function)];
      entry.self = times.self;
      entry.total = times.total;
    }
    profile_.functions = std::move(paths_.functions);
    for (const Thread& thread : trace_.sampled_threads)
      profile_.is_idle.push_back(threads_.is_idle(thread));
    return std::move(profile_);
  }

 private:
  static constexpr size_t kAllGroup = 0;
  static constexpr size_t kIdleGroup = 1;

  [[nodiscard]] std::vector<const Thread*> busiest_first() const {
    std::vector<const Thread*> threads;
    for (const Thread& thread : trace_.sampled_threads) {
      if (threads_.of(thread).all_ns() != 0) threads.push_back(&thread);
    }
    std::ranges::stable_sort(threads, {}, [this](const Thread* thread) {
      const uint64_t work_ns = threads_.of(*thread)[trace::ThreadState::kRunning];
      return std::pair(threads_.is_idle(*thread), ~work_ns);
    });
    return threads;
  }

  size_t add_group(Kind kind, std::string title) {
    profile_.groups.push_back({kind, std::move(title)});
    return profile_.groups.size() - 1;
  }

  void choose_groups(const std::vector<const Thread*>& threads) {
    add_group(Kind::kAll, "All threads");
    add_group(Kind::kIdle, "Idle threads");
    std::map<uint32_t, size_t> of_rank;
    std::vector<const Thread*> chosen;
    for (const Thread* thread : threads) {
      const Rank rank = thread->process->rank;
      if (rank.is_known() && of_rank.size() < kMostRankGroups) of_rank.try_emplace(rank.number);
      if (!threads_.is_idle(*thread) && chosen.size() < kMostThreadGroups) chosen.push_back(thread);
    }
    if (of_rank.size() == 1) of_rank.clear();
    if (chosen.size() == 1) chosen.clear();

    for (auto& [rank, group] : of_rank)
      group = add_group(Kind::kRank, fmt::format("rank {}", rank));
    for (const Thread* thread : threads) {
      const auto group = of_rank.find(thread->process->rank.number);
      if (group != of_rank.end()) groups_of_[thread->index].push_back(group->second);
    }
    sort_for_page(trace_, chosen);
    for (const Thread* thread : chosen) {
      const Rank rank = thread->process->rank;
      const std::string where = rank.is_known() ? fmt::format("rank {}: ", rank.number) : "";
      groups_of_[thread->index].push_back(
          add_group(Kind::kThread, fmt::format("{}{} ({})", where, thread->name, thread->tid)));
    }
    times_.resize(profile_.groups.size());
  }

  void choose_rows(const std::vector<const Thread*>& threads, size_t most) {
    const std::set<const Thread*> with_events(timeline_.threads.begin(), timeline_.threads.end());
    has_row_.resize(trace_.sampled_threads.size());
    for (const Thread* thread : threads) {
      if (with_events.contains(thread->twin)) {
        has_row_[thread->index] = true;
      } else if (timeline_.threads.size() < most) {
        has_row_[thread->index] = true;
        timeline_.threads.push_back(thread);
      } else if (thread->twin == nullptr) {
        ++timeline_.threads_left_out;
      }
    }
    sort_for_page(trace_, timeline_.threads);
  }

  void add_box(const Thread& thread, const output::StateInterval& interval) {
    const uint64_t ns = interval.end_ns - interval.start_ns;
    timeline_.states.add(timeline_.states.rows_of(thread.index), 0,
                         {.start_ns = interval.start_ns,
                          .end_ns = interval.end_ns,
                          .busy_ns = ns,
                          .count = 1,
                          .name = Activity{interval.stack, interval.state}.code(),
                          .priority = priority_of(interval.start_ns, ns)});
  }

  void read_samples() {
    output::StateStrips strips(std::bind_front(&ProfileReader::add_box, this));
    output::graft_shown_samples(trace_, tree_,
                                [&](const trace::Sample& sample, analysis::CallTree::NodeId node) {
                                  ++profile_.samples;
                                  const PathId path = paths_.path_of(tree_, node);
                                  if (has_row_[sample.thread->index]) strips.add(sample, path);
                                  const uint64_t activity = Activity{path, sample.state}.code();
                                  if (threads_.is_idle(sample)) {
                                    times_[kIdleGroup][activity] += sample.weight_ns;
                                    return;
                                  }
                                  tree_.add(node, sample);
                                  times_[kAllGroup][activity] += sample.weight_ns;
                                  for (const size_t group : groups_of_[sample.thread->index])
                                    times_[group][activity] += sample.weight_ns;
                                });
    strips.flush();
  }

  void list_stacks() {
    StackList list(paths_.paths);
    const size_t each = std::min(kMostStacksOfAll, kMostStacksOfOthers / (times_.size() - 1));
    for (size_t group = 0; group < times_.size(); ++group) {
      profile_.groups[group].times =
          list.add(times_[group], group == kAllGroup ? kMostStacksOfAll : each);
    }
    std::erase_if(profile_.groups, [](const ThreadGroup& group) {
      return group.times.empty() && group.kind != Kind::kAll;
    });
    for (const auto& [thread, rows] : timeline_.states.threads()) {
      for (Box& box : timeline_.states.rows_of(thread).front())
        box.name = list.listed(Activity::from(box.name)).code();
    }
    profile_.stacks = std::move(list.stacks);
  }

  const trace::Trace& trace_;
  Timeline& timeline_;
  output::ThreadTimes threads_{trace_};
  analysis::CallTree tree_;
  FunctionPaths paths_;
  // By sampled thread.
  std::vector<std::vector<size_t>> groups_of_;
  std::vector<bool> has_row_;
  std::vector<ActivityTimes> times_;  // by group
  Profile profile_;
};

}  // namespace

Profile read_profile(const trace::Trace& trace, const TimelineOptions& options,
                     Timeline& timeline) {
  return ProfileReader(trace, timeline).read(options);
}

}  // namespace furrow::report
