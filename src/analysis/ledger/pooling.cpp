#include "analysis/ledger/pooling.h"

#include "analysis/ledger/packing.h"

namespace furrow::analysis {

// It names every member, in order, so one that is added and not listed here does not compile.
#define FURROW_FIELDS(Type, ...)           \
  template <typename Visit>                \
  void fields(Type& value, Visit& visit) { \
    auto& [__VA_ARGS__] = value;           \
    visit(__VA_ARGS__);                    \
  }

FURROW_FIELDS(Loss, thread_ns, count, worst_ns, worst)
FURROW_FIELDS(Lateness, loss, by_member)
FURROW_FIELDS(Contention, waits, knock_on_ns)
FURROW_FIELDS(RegionAccount, within, count, total_ns, capacity_ns, barriers, tasks, task_ns, work,
              overhead, lateness, alone, locks, late_in)
FURROW_FIELDS(SoloAccount, place, parent, total, self_ns, is_plain)
FURROW_FIELDS(ThreadAccount, life, covered_ns, solo, gaps, work, teams, annotations, callbacks,
              held_up_ns)
FURROW_FIELDS(WorkAccount, count, total_ns, bytes, alone, short_gaps, long_gaps, launcher, host_in)
FURROW_FIELDS(DeviceAccount, track, life, kernel_ns, copy_ns, idle_ns, work)

FURROW_FIELDS(Step::Outlier, index, start_ns, duration_ns)
FURROW_FIELDS(Step::Drift, first_ns, last_ns)
FURROW_FIELDS(Step::Point, index, count, start_ns, mean_ns, max_ns)
FURROW_FIELDS(Step, name, thread, count, median_ns, remarks, outliers, drift, series)
FURROW_FIELDS(StepCandidate, total_ns, step)

FURROW_FIELDS(Bookend, from_ns, to_ns)
FURROW_FIELDS(RangeTime, count, total_ns, calls_ns, bookends_ns, calls_in_teams_ns, teams)
FURROW_FIELDS(RankAccount, uses_mpi, start, end, calls_ns, calls_in_teams_ns, other_calls_ns,
              between_polls_ns, stuck_in, ranges, lead, job, life, crew, thread_work_ns, busiest_ns)
FURROW_FIELDS(JobRange, ranks, threads, count, longest_ns, most_outside_ns, outside_ns,
              crews_outside_ns, serial_ns, teams)
FURROW_FIELDS(Traffic, sent, received, matched, out_of_order, with_absent_ranks, bytes_sent,
              bytes_received, collectives, partial_collectives)
FURROW_FIELDS(Wait, waiter, late, since_ns)
FURROW_FIELDS(WaitAccount::Sample, wait, priority)
FURROW_FIELDS(Cause, place, within, is_before)
FURROW_FIELDS(Blame, causes, by_rank, passed_on_ns, causes_by_rank)
FURROW_FIELDS(WaitAccount, loss, by_late_rank, samples, blame)
FURROW_FIELDS(JobLedger, ranks, ranges, sites, waits, traffic, most_early_ns)

#undef FURROW_FIELDS

// Rhythms stay at home, and the rest is set after the last merge.
template <typename Visit>
void fields(Ledger& of, Visit& visit) {
  visit(of.threads, of.rank_leaders, of.regions, of.devices, of.job, of.step, of.has_nested_teams);
}

void pool_ledgers(cluster::Team& team, const trace::Trace& trace, Places& places, Ledger& ledger) {
  team.reduce([&] { return pack(ledger); },
              [&](std::string_view bytes) {
                Ledger later;
                unpack(bytes, trace, places, later);
                ledger.merge(later);
              });
}

}  // namespace furrow::analysis
