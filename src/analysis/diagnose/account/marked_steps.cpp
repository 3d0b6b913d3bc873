#include "analysis/diagnose/account/marked_steps.h"

#include <algorithm>

namespace furrow::analysis {

void MarkedSteps::add(const RangeName& of, uint64_t number, uint64_t start_ns, uint64_t end_ns) {
  constexpr uint64_t kHighestNumber = uint64_t{1} << 52;  // which the page can still count from
  const uint64_t ns = end_ns - start_ns;
  number = std::min(number, kHighestNumber);
  name = &of;
  durations.add(ns);
  series.add({number, 1, start_ns, ns, ns});
  add_long({number, start_ns, ns});
}

void MarkedSteps::merge(const MarkedSteps& later) {
  name = later.name;
  durations.merge(later.durations);
  for (const Point& point : later.series.points()) series.add(point);
  for (const PeriodStatistics::Period& step : later.longest) add_long(step);
}

void MarkedSteps::add_long(const PeriodStatistics::Period& step) {
  longest.insert(
      std::ranges::upper_bound(longest, step.ns, std::greater(), &PeriodStatistics::Period::ns),
      step);
  if (longest.size() > PeriodStatistics::kLongestKept) longest.pop_back();
}

}  // namespace furrow::analysis
