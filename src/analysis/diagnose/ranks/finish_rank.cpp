#include "analysis/diagnose/stages.h"

namespace furrow::analysis {
namespace {

bool has_role(const RangeName* name, Role role) { return name != nullptr && name->role == role; }

// What is left is the time in which the primary thread works while the rest of its pool is idle.
void take_out_mpi(ThreadAccount& primary, const ByName<RangeTime>& ranges) {
  std::erase_if(primary.gaps, [](const auto& gap) {
    return has_role(gap.first.second, Role::kJobStart) || has_role(gap.first.first, Role::kJobEnd);
  });
  for (auto& [key, serial] : primary.serial) {
    const auto range = ranges.find(serial.name);
    if (range == ranges.end()) continue;
    const RangeTime& time = range->second;
    const double in_mpi =
        std::min(ratio(time.calls_ns + time.init_finalize_ns, time.total_ns), 1.0);
    serial.total.thread_ns = rounded(real(serial.total.thread_ns) * (1 - in_mpi));
  }
}

// Samples on the CPU are in the right ranges, while the time off it may be out of place. So this is
// what the others leave, as far as the thread was held up at all.
uint64_t held_up_outside_mpi(const ThreadAccount& main, uint64_t outside_ns) {
  uint64_t held_up_ns = 0;
  for (const auto& [key, profile] : main.profiles) {
    if (key.second == Part::kSelf || key.second == Part::kBefore)
      held_up_ns += profile.ns(is_holdup);
  }
  const Profile& outside = main.profile_of(nullptr, Part::kOutsideMpi);
  return std::min(held_up_ns, saturating_sub(outside_ns, outside.ns() - outside.ns(is_holdup)));
}

}  // namespace

void finish_rank(const trace::Trace& trace, const Plan& plan, const trace::Process& process,
                 Accounts& accounts) {
  const auto entry = accounts.job.ranks.find(process.index);
  if (entry == accounts.job.ranks.end()) return;
  RankAccount& rank = entry->second;
  rank.main_thread = plan.job_index.main_thread_of(process);
  rank.job = plan.job_index.job_of(process);
  // A rank may make no call in the time that is read. A helper that it starts makes none at all.
  if (!rank.communicates &&
      plan.job_index.jobs()[rank.job].main_threads.at(process.rank.number) != rank.main_thread) {
    accounts.job.ranks.erase(entry);
    return;
  }

  ThreadAccount& primary = accounts.threads[rank.main_thread];
  const trace::Window& kept = trace.filter.window;
  const bool is_cut_short = !rank.end.is_seen() && plan.counts_gaps;
  rank.life = {kept.clamp(rank.main_thread->chunks.front().first_ns),
               kept.clamp(std::max({rank.main_thread->chunks.back().last_ns, primary.life.to_ns,
                                    is_cut_short ? process.end_ns : 0}))};
  // Around a job of process groups, a framework is loaded and taken down.
  if (rank.communicates && !rank.uses_mpi) {
    const uint64_t from_ns =
        rank.start.is_seen() ? kept.clamp(rank.start.from_ns) : rank.life.from_ns;
    rank.life = {from_ns, std::max(from_ns, kept.clamp(rank.last_range_ns))};
  }
  const ByMember work = primary.work_of_pool(rank.outside_ns() + rank.calls_in_teams_ns);
  rank.pool_size = work.size();
  rank.thread_work_ns = work.sum();
  rank.busiest_ns = work.max();
  rank.held_up_ns = held_up_outside_mpi(primary, rank.outside_ns());
  const ByName<RangeTime> ranges = std::exchange(rank.ranges, {});
  for (const auto& [name, time] : ranges) accounts.job.ranges[name].add(time, rank.pool_size);
  if (!rank.communicates) return;

  // A job may have thousands of ranks, and so little time leads to no finding.
  std::erase_if(primary.profiles,
                [&](const auto& each) { return each.second.ns() < rank.life.length() / 500; });
  ThreadAccount named;
  named.serial.swap(primary.serial);
  named.gaps.swap(primary.gaps);
  named.teams.swap(primary.teams);
  named.work.swap(primary.work);
  if (named.pool_size() <= 1) return;
  named.profiles = primary.profiles;
  take_out_mpi(named, ranges);
  accounts.rank_primaries[named.pool_size()].merge(named);
}

}  // namespace furrow::analysis
