// Threads wait at a barrier for others that have more to do.
#include <fmt/core.h>

#include "analysis/findings/findings.h"
#include "analysis/findings/latecomers.h"
#include "base/units.h"

namespace furrow::analysis::kinds {
namespace {

Suspect suspect_barrier(const Place& place, const Place& region_place, const RegionAccount& region,
                        const Lateness& lateness) {
  const size_t threads = region.work.size();
  const std::vector<size_t> late = usual_latecomers(lateness.by_member, threads);
  Suspect suspect{&place,
                  region.within,
                  lateness.loss,
                  {who_is_late("thread", late, lateness.by_member, threads)},
                  ""};
  const std::string runs =
      counted(region.count, "run") + (&place == &region_place ? "" : " of " + region_place.name);
  const uint64_t mean_ns = region.work.sum() / threads;
  // Where the late thread changes, totals are even and would show nothing.
  suspect.evidence.push_back(
      late.empty()
          ? fmt::format("In {}, the mean thread works for {} and waits here for {}.", runs,
                        readable_duration(mean_ns),
                        readable_duration(lateness.loss.thread_ns / threads))
          : fmt::format("In {}, the busiest thread works for {} and the mean one for {}.", runs,
                        readable_duration(region.work.max()), readable_duration(mean_ns)));
  const auto* late_in = heaviest(region.late_in, [](const Loss& loss) { return loss.thread_ns; });
  if (late_in != nullptr && late_in->first != nullptr && late_in->first->site() != place.site()) {
    suspect.evidence.push_back(
        fmt::format("Meanwhile the late threads are mostly in {}.", late_in->first->name));
  }

  if (region.tasks > region.barriers) {
    suspect.advice =
        "Split the longest tasks, or create them earlier, so that every thread finds one to run.";
  } else if (late.empty()) {
    suspect.advice =
        "Try schedule(dynamic), and see that each thread has a core of "
        "its own (OMP_PROC_BIND).";
  } else if (late == std::vector<size_t>{0}) {  // GCC's code does not report a `master` block
    suspect.advice =
        "Share out what thread 0 does alone, as in a `master` block, or give it less of the loop "
        "with schedule(dynamic).";
  } else {
    suspect.advice =
        "Give the late threads less of the work, by hand or with schedule(dynamic) or "
        "schedule(guided).";
  }
  return suspect;
}

std::vector<Suspect> find_load_imbalance(const Ledger& ledger) {
  std::vector<Suspect> suspects;
  for (const auto& [place, region] : ledger.regions) {
    if (region.is_tiny()) continue;
    // The barrier that ends a region goes by the region's name.
    ByPlace<Lateness> by_place;
    for (const auto& [barrier, lateness] : region.lateness) {
      by_place[barrier == nullptr || barrier->source() == place->source() ? place : barrier].merge(
          lateness);
    }
    for (const auto& [where, lateness] : by_place)
      suspects.push_back(suspect_barrier(*where, *place, region, lateness));
  }
  return suspects;
}

}  // namespace

extern const Kind load_imbalance = {"Load imbalance", find_load_imbalance};

}  // namespace furrow::analysis::kinds
