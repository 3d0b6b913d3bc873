#include "analysis/diagnose/findings/devices.h"

#include <fmt/core.h>

#include "base/units.h"

namespace furrow::analysis {

std::string how_often(uint64_t count, uint64_t total_ns) {
  if (count == 1) return "once, for " + readable_duration(total_ns);
  return fmt::format("{}, for {} on average", counted(count, "time"),
                     readable_duration(total_ns / count));
}

bool was_launched_in_time(const Gaps& gaps, bool has_calls) {
  return has_calls && gaps.late_ns < gaps.loss.thread_ns / 10;
}

void mention_waits(const Gaps& gaps, Candidate& candidate) {
  const uint64_t ns = sum_of_values(gaps.after_waits);
  if (ns == 0 || ns < gaps.loss.thread_ns / 4) return;
  candidate.evidence.push_back(
      fmt::format("For {} of that time the host is late because it has waited in {}.",
                  readable_share(ratio(ns, gaps.loss.thread_ns)),
                  heaviest(gaps.after_waits, std::identity())->first->text));
}

}  // namespace furrow::analysis
