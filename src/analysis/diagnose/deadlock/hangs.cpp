#include "analysis/diagnose/deadlock/hangs.h"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/arithmetic.h"
#include "analysis/diagnose/deadlock/blocked_threads.h"
#include "analysis/diagnose/deadlock/job_waits.h"
#include "analysis/serialize.h"
#include "base/parallel.h"
#include "base/units.h"

namespace furrow::analysis {
namespace deadlock {

FURROW_SERIALIZE(Channel, peer, tag, communicator)
FURROW_SERIALIZE(Flow, seen, next, bytes)
FURROW_SERIALIZE(PastCollective, sequence, call)
FURROW_SERIALIZE(CommunicatorState, size, joined, latest, joined_at_ns)
FURROW_SERIALIZE(Caller, thread, call, detail, within, last_call, for_ns, poll_ns, stall, quiet_ns,
                 failed_at_ns)
void serialize(auto& archive, RankState& of) {
  archive(of.callers, of.sent, of.received, of.requests, of.communicators, of.is_threaded,
          of.is_finalizing, of.uses_mpi, of.outcome.kind, of.outcome.code);
}

}  // namespace deadlock

FURROW_SERIALIZE(Pending, kind, peer, tag, communicator, sequence, bytes)
FURROW_SERIALIZE(Stall, key, count, pending)

void serialize(auto& archive, Hang& of) {
  archive(of.where, of.source, of.within, of.lost_ns, of.thread_ns, of.evidence, of.advice,
          of.example, of.ranks, of.waits_in, of.doubt, of.is_deadlock, of.threads);
}

namespace {

using deadlock::RankState;

struct LongWaits {
  bool of_mpi = false;
  std::vector<const trace::Process*> of_locks;
};

LongWaits look_for_long_waits(const trace::Trace& trace) {
  LongWaits long_waits;
  for (const trace::Process& process : trace.processes) {
    if (!trace.is_ours(process) || !trace.filter.window.holds(process.end_ns)) continue;
    // A process group's wait may have failed, however brief it was.
    const std::optional<trace::Outcome>& outcome = trace.streams[process.stream].outcome;
    long_waits.of_mpi |= process.rank.is_known() && outcome && outcome->code != 0;
    bool has_lock_wait = false;
    for (const trace::Thread* thread : process.threads) {
      // Under --keep-last, a stalled call's marks are written again and again.
      if (thread->chunks.empty() || thread->is_device() ||
          (trace.kept_from_ns == 0 && thread->chunks.back().last_ns + kHangNs > process.end_ns)) {
        continue;
      }
      const ThreadStatus found = status_of(trace, *thread, trace.kept_from_ns);
      if (found.ranges.empty() || found.ranges.back().open_ns < kHangNs) continue;
      const Role role = found.ranges.back().label.role();
      long_waits.of_mpi |= is_mpi(role) && process.rank.is_known();
      has_lock_wait |= role == Role::kLockWait;
    }
    if (has_lock_wait) long_waits.of_locks.push_back(&process);
  }
  return long_waits;
}

// What one reader has found in its own processes.
struct Found {
  std::vector<RankState> ranks;
  std::vector<Hang> locks;
  std::vector<Hang> blocked;  // by samples alone
};

FURROW_SERIALIZE(Found, ranks, locks, blocked)

void read_ranks(const trace::Trace& trace, std::vector<RankState>& ranks) {
  work_in_order(trace.processes.size(), [&](size_t index) -> InTurn {
    const trace::Process& process = trace.processes[index];
    const bool is_wanted = process.rank.is_known() && trace.is_ours(process);
    return [&ranks, read = is_wanted ? deadlock::read_rank_state(trace, process) : RankState()] {
      if (!read.callers.empty()) ranks.push_back(read);
    };
  });
}

// A script may run one job after another. This takes out those of the job that began last.
std::vector<RankState> take_last_job(std::vector<RankState>& by_start) {
  std::vector<RankState> job;
  std::set<uint32_t> ranks;
  while (!by_start.empty() && ranks.insert(by_start.back().process().rank.number).second &&
         (job.empty() || by_start.back().process().rank.of == job[0].process().rank.of)) {
    job.push_back(std::move(by_start.back()));
    by_start.pop_back();
  }
  return job;
}

// Where jobs run side by side, nothing tells which rank 1 goes with which rank 0.
void judge_jobs(const trace::Trace& trace, std::vector<RankState> ranks, std::vector<Hang>& hangs) {
  std::ranges::stable_sort(ranks, {},
                           [](const RankState& each) { return each.process().start_ns; });
  uint64_t next_start_ns = trace::Window::kForever;
  while (!ranks.empty()) {
    const std::vector<RankState> job = take_last_job(ranks);
    const uint64_t start_ns = job.back().process().start_ns;
    const auto lasts_past = [](uint64_t ns) {
      return [ns](const RankState& each) { return each.process().end_ns > ns; };
    };
    const bool is_alone = std::ranges::none_of(ranks, lasts_past(start_ns)) &&
                          std::ranges::none_of(job, lasts_past(next_start_ns));
    next_start_ns = start_ns;
    if (!is_alone && job[0].process().rank.of != 1) continue;
    if (auto hang = deadlock::explain_hang(deadlock::JobWaits(trace, job)))
      hangs.push_back(std::move(*hang));
  }
}

Finding finding_of(const trace::Trace& trace, Hang hang) {
  hang.kind = hang.is_deadlock || hang.is_hung_collective ? "deadlock" : "left_waiting";
  hang.title = hang.is_hung_collective ? "Hung collective"
               : !hang.is_deadlock     ? "Left waiting"
               : hang.doubt.empty()    ? "Deadlock"
                                       : "Likely deadlock";
  hang.share = std::min(ratio(hang.lost_ns, trace.period().length()), 1.0);
  return std::move(static_cast<Finding&>(hang));
}

}  // namespace

std::vector<Finding> find_hangs(cluster::RankGroup& readers, const trace::Trace& trace) {
  const LongWaits long_waits = look_for_long_waits(trace);
  Found found;
  if (std::ranges::count(readers.all_gather(long_waits.of_mpi ? "!" : ""), "!") != 0)
    read_ranks(trace, found.ranks);
  for (const trace::Process* process : long_waits.of_locks) {
    if (auto hang = judge_locks(trace, *process)) found.locks.push_back(std::move(*hang));
  }
  for (const trace::Process& sampled : trace.sampled_processes) {
    const auto is_told = [&](const Hang& hang) { return hang.threads[0]->process == sampled.twin; };
    if (!trace.is_ours(sampled) || std::ranges::any_of(found.locks, is_told)) continue;
    if (auto hang = deadlock::judge_blocked_threads(trace, sampled))
      found.blocked.push_back(std::move(*hang));
  }
  reduce(readers, trace, nullptr, found, [&found](Found later) {
    std::ranges::move(later.ranks, std::back_inserter(found.ranks));
    std::ranges::move(later.locks, std::back_inserter(found.locks));
    std::ranges::move(later.blocked, std::back_inserter(found.blocked));
  });

  std::vector<Hang> hangs = std::move(found.locks);
  std::ranges::move(found.blocked, std::back_inserter(hangs));
  judge_jobs(trace, std::move(found.ranks), hangs);
  std::erase_if(hangs, [&trace](const Hang& hang) {
    return std::ranges::none_of(hang.threads,
                                [&](const auto* thread) { return trace.filter.keeps(*thread); });
  });
  std::ranges::stable_sort(hangs, std::greater(), &Hang::is_deadlock);

  // Every process of a job may have the same deadlock among its threads.
  std::vector<Hang> told;
  std::map<std::pair<bool, std::string>, std::pair<size_t, uint64_t>> repeats;
  for (Hang& hang : hangs) {
    const auto [entry, is_new] =
        repeats.try_emplace({hang.is_deadlock, hang.where}, told.size(), 0);
    if (is_new) {
      told.push_back(std::move(hang));
    } else {
      ++entry->second.second;
    }
  }
  for (const auto& [key, repeat] : repeats) {
    if (repeat.second == 0) continue;
    told[repeat.first].evidence.push_back("The same happens at this place in " +
                                          counted(repeat.second, "other case") + ".");
  }
  deadlock::add_stacks(readers, trace, told);
  return list_of<Finding>(told, [&](Hang& hang) { return finding_of(trace, std::move(hang)); });
}

}  // namespace furrow::analysis
