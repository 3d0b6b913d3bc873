#include "output/report/stack_list.h"

#include <unordered_set>

#include "analysis/arithmetic.h"

namespace furrow::report {
namespace {

Activity cut_to(const auto& kept, const std::vector<FunctionPath>& paths, Activity activity) {
  for (; !kept.contains(activity.path); activity.goes_on = true)
    activity.path = paths[activity.path].parent;
  return activity;
}

}  // namespace

double weight_of(const analysis::StateTimes& part, const analysis::StateTimes& whole) {
  using analysis::ratio;
  return std::max({ratio(part.cpu_ns(), whole.cpu_ns()),
                   ratio(part.blocked_ns(), whole.blocked_ns()),
                   ratio(part[trace::ThreadState::kReady], whole[trace::ThreadState::kReady])});
}

std::vector<PathId> StackList::by_weight(const ActivityTimes& times) const {
  // Callees first, so that each has its total by the time that it is added to its caller's.
  std::map<PathId, analysis::StateTimes, std::greater<>> totals{{kEmptyPath, {}}};
  for (const auto& [code, ns] : times) {
    const Activity activity = Activity::from(code);
    totals[activity.path][activity.state] += ns;
  }
  for (const auto& [path, total] : totals) {
    if (path != kEmptyPath) totals[paths_[path].parent] += total;
  }
  std::vector<std::pair<double, PathId>> order;
  order.reserve(totals.size());
  for (const auto& [path, total] : totals)
    order.emplace_back(-weight_of(total, totals[kEmptyPath]), path);
  std::ranges::sort(order);
  return list_of<PathId>(order, &decltype(order)::value_type::second);
}

ListedTimes StackList::add(const ActivityTimes& times, size_t most) {
  std::vector<PathId> kept = by_weight(times);
  kept.resize(std::min(kept.size(), most));
  ActivityTimes cut;
  for (;; kept.resize(kept.size() / 2)) {
    const std::unordered_set<PathId> is_kept(kept.begin(), kept.end());
    cut.clear();
    for (const auto& [code, ns] : times)
      cut[cut_to(is_kept, paths_, Activity::from(code)).code()] += ns;
    if (cut.size() <= most || kept.size() == 1) break;
  }
  for (const PathId path : kept) {
    if (numbers_.try_emplace(path, stacks.size()).second)
      stacks.push_back({numbers_[paths_[path].parent], paths_[path].function});
  }
  ListedTimes result;
  for (const auto& [code, ns] : cut) result[listed(Activity::from(code)).code()] = ns;
  return result;
}

Activity StackList::listed(Activity activity) const {
  activity = cut_to(numbers_, paths_, activity);
  activity.path = numbers_.at(activity.path);
  return activity;
}

}  // namespace furrow::report
