#include "analysis/ranks/closing.h"

namespace furrow::analysis {
namespace {

bool has_role(const Place* place, Role role) { return place != nullptr && place->role == role; }

// What is left is the time in which the leader works while its crew does not.
void take_out_mpi(ThreadAccount& leader, const ByPlace<RangeTime>& ranges) {
  std::erase_if(leader.gaps, [](const auto& gap) {
    return has_role(gap.first.second, Role::kJobStart) || has_role(gap.first.first, Role::kJobEnd);
  });
  for (auto& [key, solo] : leader.solo) {
    const auto range = ranges.find(solo.place);
    if (range == ranges.end()) continue;
    const RangeTime& time = range->second;
    const double in_mpi = std::min(ratio(time.calls_ns + time.bookends_ns, time.total_ns), 1.0);
    solo.total.thread_ns = rounded(real(solo.total.thread_ns) * (1 - in_mpi));
  }
}

void book_crew(RankAccount& rank, const ThreadAccount& leader) {
  uint64_t serial_ns = rank.outside_ns() + rank.calls_in_teams_ns;
  for (const auto& [team, time] : leader.teams) serial_ns -= std::min(serial_ns, time.thread_ns);
  ByMember work = leader.work;
  work.add(0, serial_ns);
  rank.crew = work.size();
  rank.thread_work_ns = work.sum();
  rank.busiest_ns = work.max();
}

}  // namespace

void close_rank(const trace::Trace& trace, const Plan& plan, const trace::Process& process,
                Ledger& ledger) {
  const auto entry = ledger.job.ranks.find(process.index);
  if (entry == ledger.job.ranks.end()) return;
  RankAccount& rank = entry->second;
  rank.lead = plan.roster.lead_of(process);
  rank.job = plan.roster.job_of(process);
  // A rank may make no call in the time that is read. A helper that it starts makes none at all.
  if (!rank.uses_mpi && plan.roster.jobs()[rank.job].leads.at(process.rank.number) != rank.lead) {
    ledger.job.ranks.erase(entry);
    return;
  }

  ThreadAccount& leader = ledger.threads[rank.lead];
  const trace::Window& kept = trace.filter.window;
  const bool is_cut_short = !rank.end.is_seen() && plan.counts_gaps;
  rank.life = {kept.clamp(rank.lead->chunks.front().first_ns),
               kept.clamp(std::max({rank.lead->chunks.back().last_ns, leader.life.to_ns,
                                    is_cut_short ? process.end_ns : 0}))};
  book_crew(rank, leader);
  const ByPlace<RangeTime> ranges = std::exchange(rank.ranges, {});
  for (const auto& [place, time] : ranges) ledger.job.ranges[place].add(time, rank.crew);
  if (!rank.uses_mpi) return;

  ThreadAccount named;
  named.solo.swap(leader.solo);
  named.gaps.swap(leader.gaps);
  named.teams.swap(leader.teams);
  named.work.swap(leader.work);
  if (named.crew() <= 1) return;
  take_out_mpi(named, ranges);
  ledger.rank_leaders[named.crew()].merge(named);
}

}  // namespace furrow::analysis
