// Threads wait at a barrier for others that have more to do.
#include <fmt/format.h>

#include <numeric>

#include "analysis/findings/findings.h"
#include "base/units.h"

namespace furrow::analysis::kinds {
namespace {

// The fewest members who caused most of the waiting, worst first. None if there are no such few.
std::vector<size_t> usual_latecomers(const ByMember& blame, size_t team_size) {
  std::vector<size_t> members(blame.size());
  std::iota(members.begin(), members.end(), 0);
  std::ranges::sort(members, {}, [&](size_t each) { return std::pair(~blame[each], each); });
  size_t count = 0;
  for (uint64_t sum = 0; sum < blame.sum() / 5 * 4;) sum += blame[members[count++]];
  members.resize(2 * count <= team_size ? count : 0);
  return members;
}

std::string who_is_late(std::vector<size_t> members, const ByMember& blame, size_t team_size) {
  constexpr size_t kMostNamed = 8;
  if (members.empty())
    return fmt::format("Which of the {} threads is late changes from one time to the next.",
                       team_size);
  uint64_t ns = 0;
  for (const size_t member : members) ns += blame[member];
  const size_t all = members.size();
  members.resize(std::min(all, kMostNamed));
  std::ranges::sort(members);
  return fmt::format("{} {}{} of {} {} late, and {} {} of the waiting.",
                     all == 1 ? "Thread" : "Threads", fmt::join(members, ", "),
                     all > kMostNamed ? fmt::format(" and {} more", all - kMostNamed) : "",
                     team_size, all == 1 ? "is" : "are", all == 1 ? "causes" : "cause",
                     readable_share(ratio(ns, blame.sum())));
}

Suspect suspect_barrier(const Place& place, const Place& region_place, const RegionAccount& region,
                        const Lateness& lateness) {
  const size_t threads = region.work.size();
  const std::vector<size_t> late = usual_latecomers(lateness.by_member, threads);
  Suspect suspect{
      &place, region.within, lateness.loss, {who_is_late(late, lateness.by_member, threads)}, ""};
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
