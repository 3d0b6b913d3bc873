// Threads do so little at a time that starting and stopping them takes much of it.
#include <fmt/core.h>

#include "analysis/diagnose/findings/findings.h"
#include "base/units.h"

namespace furrow::analysis::kinds {
namespace {

std::string advice_on_grain(const RegionAccount& region) {
  if (region.is_grain_a_task())
    return "Make fewer, larger tasks, with a cut-off, the `final` clause or a larger grainsize.";
  if (region.barriers > 4 * region.count)
    return "Do more between barriers, or drop some with `nowait`.";
  return "Open one region around the enclosing loop, or run small cases on one thread with an `if` "
         "clause.";
}

Candidate describe_grain(const RangeName& name, const RegionAccount& region) {
  Candidate candidate{&name, region.within, region.overhead, {}, advice_on_grain(region)};
  candidate.culprit = function_of(name);
  if (!region.is_tiny()) {
    candidate.loss.thread_ns = region.runtime_ns();
  } else {
    // Also the waits for threads that had no CPU, which would go with the region.
    for (const auto& [barrier, lateness] : region.lateness)
      candidate.loss.thread_ns += lateness.loss.thread_ns;
    for (const auto& [construct, loss] : region.alone) candidate.loss.thread_ns += loss.thread_ns;
  }

  const std::string grain = readable_duration(region.grain_ns());
  candidate.evidence.push_back(
      region.is_grain_a_task()
          ? fmt::format("It runs {}, which last {} on average.", counted(region.tasks, "task"),
                        grain)
          : fmt::format("It runs {} with {}, and a thread works for only {} between two of those.",
                        counted(region.count, "time"), counted(region.barriers, "barrier"), grain));
  candidate.evidence.push_back(
      fmt::format("Of its {}, {} goes to {}.", readable_duration(region.total_ns),
                  readable_share(ratio(candidate.loss.thread_ns, region.capacity_ns)),
                  region.is_grain_a_task() ? "handing out tasks and waiting for them"
                                           : "starting, waking and joining threads"));

  // On a free core, even a thread that sleeps wakes sooner.
  constexpr uint64_t kSlowWakeNs = 100'000;
  const uint64_t wake_ns =
      region.runtime_ns() /
      (region.work.size() * std::max({region.count, region.barriers, uint64_t{1}}));
  if (!region.is_grain_a_task() && wake_ns >= kSlowWakeNs) {
    candidate.doubt = fmt::format(
        "A thread takes {} to start or wake, which points to more threads than free cores rather "
        "than to the region's size.",
        readable_duration(wake_ns));
    candidate.advice = "First run with fewer threads (OMP_NUM_THREADS). " + candidate.advice;
  }
  return candidate;
}

std::vector<Candidate> find_fine_grained_regions(const Accounts& accounts) {
  std::vector<Candidate> candidates;
  for (const auto& [name, region] : accounts.regions) {
    if (region.is_short() && region.is_repeated())
      candidates.push_back(describe_grain(*name, region));
  }
  return candidates;
}

}  // namespace

extern const Kind fine_grained_regions = {"Regions too fine", find_fine_grained_regions};

}  // namespace furrow::analysis::kinds
