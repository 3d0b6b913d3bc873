#include "analysis/diagnose/account/period_statistics.h"

#include <algorithm>
#include <utility>

namespace furrow::analysis {

void PeriodStatistics::add_long(const Period& period) {
  longest_.push_back(period);
  if (longest_.size() == 2 * kLongestKept) keep_longest();
}

void PeriodStatistics::keep_longest() {
  std::ranges::sort(longest_, {},
                    [](const Period& period) { return std::pair(~period.ns, period.index); });
  if (longest_.size() <= kLongestKept) return;
  longest_.resize(kLongestKept);
  least_of_longest_ = longest_.back().ns;
}

void PeriodStatistics::merge(const PeriodStatistics& later) {
  total_ns_ += later.total_ns_;
  end_ns_ = std::max(end_ns_, later.end_ns_);
  if (later.starts_ == 0) return;

  const uint64_t before = starts_;
  begin(later.first_ns_);
  durations_.merge(later.durations_);
  for (const Period& point : later.points())
    series_.add({before + point.index, point.start_ns, point.ns});
  for (const Period& period : later.longest_)
    add_long({before + period.index, period.start_ns, period.ns});
  starts_ = before + later.starts_;
  last_ns_ = later.last_ns_;
}

void PeriodStatistics::settle() {
  // A range that fills its periods is the step itself, and then its last end closes the last.
  if (starts_ > 1 && end_ns_ > last_ns_ && total_ns_ >= (end_ns_ - first_ns_) / 10 * 9) {
    add({starts_ - 1, last_ns_, end_ns_ - last_ns_});
  }
  durations_.settle();
  keep_longest();
}

}  // namespace furrow::analysis
