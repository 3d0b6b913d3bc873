#include <cereal/types/set.hpp>

#include "analysis/diagnose/samples/serialize.h"
#include "analysis/diagnose/stages.h"

namespace furrow::analysis {

FURROW_SERIALIZE(Loss, thread_ns, count, worst_ns, worst)
FURROW_SERIALIZE(Lateness, loss, by_member, of_all, of_last, own_ns, held_up)
FURROW_SERIALIZE(Contention, waits, knock_on_ns)
FURROW_SERIALIZE(RegionAccount, within, count, total_ns, capacity_ns, barriers, tasks, task_ns,
                 work, overhead, lateness, alone, locks, late_in, woken_ready_ns, behind_ready_ns)
FURROW_SERIALIZE(SerialAccount, name, parent, total, self_ns, is_simple)
FURROW_SERIALIZE(ThreadAccount, life, covered_ns, serial, gaps, profiles, work, teams, annotations,
                 callbacks, held_up_ns)
FURROW_SERIALIZE(WaitSite, call, in_operator, in_function, within)
FURROW_SERIALIZE(Synchronization, idle, count, blocked_ns, in_waits)
FURROW_SERIALIZE(Gaps, loss, unknown_ns, late_ns, after_waits, host)
FURROW_SERIALIZE(WorkAccount, count, total_ns, bytes, lacks_launches, stays_on_device, alone,
                 exposed, short_gaps, long_gaps, launcher, launched_by, host_in, host_function)
FURROW_SERIALIZE(KernelSum, count, total_ns)
FURROW_SERIALIZE(IdleTime, host_late_ns, synchronizing_ns, other_stream_ns, rest_ns)
FURROW_SERIALIZE(DeviceAccount, track, life, on_duty, computing_ns, exposed_ns, copy_ns, idle,
                 has_calls, work, synchronizations, by_kind, by_operator, short_gaps_before)

FURROW_SERIALIZE(StepGroup, count, parts)
FURROW_SERIALIZE(Training, is_ended_by_name, steady, warm_up, recompiling, start_up_ns, between_ns,
                 wind_down_ns, collecting_ns)
FURROW_SERIALIZE(Pauses, loss, lines)
FURROW_SERIALIZE(Starvation, loader, loss, waits_ns, loop_ns, in_loop, by_workers, workers, by_rank)
FURROW_SERIALIZE(OperatorTime, count, total_ns, lines)
FURROW_SERIALIZE(TrainingAccount, processes, loops, starvation, recompiling, collecting,
                 outside_operators, outside_profile, operators)

FURROW_SERIALIZE(Step::Outlier, index, start_ns, duration_ns, cause, cause_ns)
FURROW_SERIALIZE(Step::Drift, first_ns, last_ns)
FURROW_SERIALIZE(Step::Point, index, count, start_ns, mean_ns, max_ns, parts)
FURROW_SERIALIZE(Step, name, thread, count, median_ns, remarks, outliers, drift, series, is_marked,
                 training)
FURROW_SERIALIZE(StepCandidate, total_ns, step)

FURROW_SERIALIZE(BoundaryCall, from_ns, to_ns)
FURROW_SERIALIZE(RangeTime, count, total_ns, calls_ns, init_finalize_ns, calls_in_teams_ns, teams)
FURROW_SERIALIZE(RankAccount, communicates, uses_mpi, waits_on_device, start, end, calls_ns,
                 calls_in_teams_ns, other_calls_ns, between_polls_ns, stuck_in, last_range_ns,
                 ranges, main_thread, job, life, pool_size, thread_work_ns, busiest_ns, held_up_ns)
FURROW_SERIALIZE(JobRange, ranks, threads, count, longest_ns, most_outside_ns, outside_ns,
                 threads_outside_ns, serial_ns, teams)
FURROW_SERIALIZE(Traffic, sent, received, matched, out_of_order, with_absent_ranks, bytes_sent,
                 bytes_received, collectives, partial_collectives)
FURROW_SERIALIZE(Wait, waiter, late, since_ns)
FURROW_SERIALIZE(WaitAccount::Sample, wait, priority)
FURROW_SERIALIZE(Cause, name, within, is_before)
FURROW_SERIALIZE(Blame, causes, by_rank, passed_on_ns, causes_by_rank, held_up, of_late, of_waiters)
FURROW_SERIALIZE(WaitAccount, loss, by_late_rank, samples, blame)
FURROW_SERIALIZE(JobAccount, ranks, ranges, sites, waits, traffic, most_early_ns)

FURROW_SERIALIZE(Holdup, loss, seen_ns, lost_ns, by_rank, by_call)
void serialize(auto& archive, CpuHoldup& of) {
  archive(static_cast<Holdup&>(of), of.threads, of.ranks, of.quota_millicpus, of.throttled_ns);
}
FURROW_SERIALIZE(SampleAccount, waits, cpus, ready_in_waits_ns, work, dormant_ns, dormant, on_peers,
                 active_ns, workers_cpu_ns, stacks, cut_stacks, cpu_samples, cost_ns, most_cost_ns)

// Periods are not sent, since their best is in `step`. The rest is set after the last merge.
void serialize(auto& archive, Accounts& of) {
  archive(of.threads, of.rank_primaries, of.regions, of.devices, of.job, of.step,
          of.has_nested_teams, of.samples, of.training);
}

void reduce_accounts(cluster::RankGroup& readers, const trace::Trace& trace, RangeNames& names,
                     Accounts& accounts) {
  reduce(readers, trace, &names, accounts, [&](Accounts later) { accounts.merge(later); });
}

}  // namespace furrow::analysis
