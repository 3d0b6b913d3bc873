// A device finishes each piece of work before the next has been launched.
#include <fmt/core.h>

#include "analysis/diagnose/findings/findings.h"
#include "base/units.h"

namespace furrow::analysis::kinds {
namespace {

std::vector<Candidate> find_launch_bound(const Accounts& accounts) {
  constexpr uint64_t kLeastGaps = 20;
  std::vector<Candidate> candidates;
  for (const auto& [key, work] : accounts.work_of_all_devices()) {
    const Loss& gaps = work.short_gaps;
    if (gaps.count < kLeastGaps || work.count == 0) continue;
    const uint64_t mean_ns = work.total_ns / work.count;
    candidates.push_back(
        {key.first,
         key.second,
         gaps,
         {fmt::format("It runs {}, for {} on average.", counted(work.count, "time"),
                      readable_duration(mean_ns)),
          fmt::format("Before {} of those the device is idle, for {} on average.",
                      readable_count(gaps.count), readable_duration(gaps.thread_ns / gaps.count))},
         mean_ns > 4 * (gaps.thread_ns / gaps.count)
             ? "Do not wait for each launch before making the next."
             : "Fuse these launches or replay them as a graph, and do not wait for each one."});
    name_culprit(candidates.back(), culprit_in(work.in_short_gaps),
                 "Meanwhile the launching thread is");
  }
  return candidates;
}

}  // namespace

extern const Kind launch_bound = {"Bound by launches", find_launch_bound,
                                  &Accounts::device_capacity};

}  // namespace furrow::analysis::kinds
