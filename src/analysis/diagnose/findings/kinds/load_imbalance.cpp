// Threads wait at a barrier for others that have more to do.
#include <fmt/core.h>

#include "analysis/diagnose/findings/findings.h"
#include "base/units.h"

namespace furrow::analysis::kinds {
namespace {

// Threads that have a core each start and wake within microseconds.
bool seems_short_of_cores(const RegionAccount& region) {
  return !region.is_short() && region.runtime_ns() >= region.capacity_ns / 10;
}

std::string doubt_on(const RegionAccount& region, bool may_be_master, bool has_nested_teams,
                     bool is_sampled) {
  std::string doubt;
  if (may_be_master) {
    doubt += "Thread 0 may be in a `master` or `masked` block, which GCC's code does not report. ";
  }
  if (has_nested_teams) doubt += "A late thread may be waiting in a nested region of its own. ";
  if (is_sampled) return doubt.substr(0, saturating_sub(doubt.size(), 1));
  if (seems_short_of_cores(region)) {
    return doubt + fmt::format(
                       "Threads are also slow to start or wake for {} of this region, so the late "
                       "ones may lack a core rather than have more work.",
                       readable_share(ratio(region.overhead.thread_ns, region.capacity_ns)));
  }
  return doubt +
         "A thread that has lost its core, or waits for a file or a mutex, looks the same as one "
         "with more work.";
}

// Takes out the waiting for threads that were held up, and returns it. However much they were, what
// their uneven work must cause is left.
Profile excuse(Lateness& lateness, size_t threads) {
  const ByMember& own = lateness.own_ns;
  const uint64_t mean_ns = own.sum() / threads;
  const uint64_t uneven_ns =
      own.max() >= mean_ns + mean_ns / 10 ? threads * own.max() - own.sum() : 0;
  const uint64_t ns =
      std::min(lateness.held_up.ns(), saturating_sub(lateness.loss.thread_ns, uneven_ns));
  lateness.loss.thread_ns -= ns;
  if (ns < lateness.held_up.ns() && uneven_ns != 0 && ns >= uneven_ns / 10) {
    lateness.by_member = own;
    for (uint64_t& each : lateness.by_member) each = saturating_sub(each, mean_ns);
  }
  return lateness.held_up.scaled_to(ns);
}

Candidate describe_barrier(const RangeName& name, const RangeName& region_name,
                           const RegionAccount& region, Lateness lateness, bool has_nested_teams) {
  const size_t threads = region.work.size();
  Profile held_up = excuse(lateness, threads);
  const std::vector<size_t> late = usual_stragglers(lateness.by_member, threads);
  Candidate candidate{&name,
                      region.within,
                      lateness.loss,
                      {who_is_late("thread", late, lateness.by_member, threads)},
                      ""};
  candidate.held_up = std::move(held_up);
  const std::string runs =
      counted(region.count, "run") + (&name == &region_name ? "" : " of " + region_name.text);
  const uint64_t mean_ns = region.work.sum() / threads;
  // Where the late thread changes, totals are even and would show nothing.
  candidate.evidence.push_back(
      late.empty()
          ? fmt::format("In {}, the mean thread works for {} and waits here for {}.", runs,
                        readable_duration(mean_ns),
                        readable_duration(lateness.loss.thread_ns / threads))
          : fmt::format("In {}, the busiest thread works for {} and the mean one for {}.", runs,
                        readable_duration(region.work.max()), readable_duration(mean_ns)));
  const auto* late_in = heaviest(region.late_in, [](const Loss& loss) { return loss.thread_ns; });
  if (late_in != nullptr && late_in->first != nullptr &&
      late_in->first->place.text() != name.place.text()) {
    candidate.evidence.push_back(
        fmt::format("Meanwhile the late threads are mostly in {}.", late_in->first->text));
  }

  name_culprit(candidate, culprit_in(lateness.of_last, lateness.of_all),
               "The time that the last thread takes beyond the others is");
  const bool is_sampled = !lateness.of_all.entries.empty();

  const bool is_in_loop =
      late_in != nullptr && late_in->first != nullptr && late_in->first->role == Role::kWorkshare;
  const bool has_tasks = region.tasks > region.barriers;
  const bool may_be_master = late == std::vector<size_t>{0} && !is_in_loop && !has_tasks;
  candidate.doubt = doubt_on(region, may_be_master, has_nested_teams, is_sampled);
  if (!is_sampled && seems_short_of_cores(region)) {
    candidate.advice =
        "First run with no more threads than there are free cores (OMP_NUM_THREADS). If this "
        "stays, share the work more evenly.";
  } else if (has_tasks) {
    candidate.advice =
        "Split the longest tasks, or create them earlier, so that every thread finds one to run.";
  } else if (is_sampled && !may_be_master) {
    candidate.advice = "Share the work more evenly, by hand or with schedule(dynamic).";
  } else if (late.empty()) {
    candidate.advice =
        "Try schedule(dynamic), and see that each thread has a core of "
        "its own (OMP_PROC_BIND).";
  } else if (may_be_master) {
    candidate.advice =
        "If thread 0 does something alone here, as in a `master` block, share that out. If not, "
        "give it less of the loop with schedule(dynamic).";
  } else {
    candidate.advice =
        "If the late threads have more of the work, give them less, by hand or with "
        "schedule(dynamic). If not, see that each has a core of its own.";
  }
  return candidate;
}

std::vector<Candidate> find_load_imbalance(const Accounts& accounts) {
  std::vector<Candidate> candidates;
  for (const auto& [name, region] : accounts.regions) {
    if (region.is_tiny()) continue;
    // The barrier that ends a region goes by the region's name.
    ByName<Lateness> by_name;
    for (const auto& [barrier, lateness] : region.lateness) {
      by_name[barrier == nullptr || source_of(barrier->place) == source_of(name->place) ? name
                                                                                        : barrier]
          .merge(lateness);
    }
    for (const auto& [where, lateness] : by_name) {
      if (lateness.loss.thread_ns == 0) continue;
      candidates.push_back(
          describe_barrier(*where, *name, region, lateness, accounts.has_nested_teams));
    }
  }
  return candidates;
}

}  // namespace

extern const Kind load_imbalance = {"Load imbalance", find_load_imbalance};

}  // namespace furrow::analysis::kinds
