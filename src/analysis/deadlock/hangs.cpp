#include "analysis/deadlock/hangs.h"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/deadlock/job_waits.h"
#include "analysis/deadlock/lock_waits.h"
#include "analysis/deadlock/wording.h"
#include "analysis/ledger/packing.h"
#include "base/parallel.h"
#include "base/units.h"

namespace furrow::analysis {
namespace {

using deadlock::Standing;

struct Signs {
  bool of_mpi = false;
  std::vector<const trace::Process*> of_locks;
};

Signs look_for_long_waits(const trace::Trace& trace) {
  Signs signs;
  for (const trace::Process& process : trace.processes) {
    if (!trace.is_ours(process) || !trace.filter.window.holds(process.end_ns)) continue;
    bool has_lock_wait = false;
    for (const trace::Thread* thread : process.threads) {
      // Under --keep-last, a stalled call's marks are written again and again.
      if (thread->chunks.empty() || thread->is_device() ||
          (trace.kept_from_ns == 0 && thread->chunks.back().last_ns + kHangNs > process.end_ns)) {
        continue;
      }
      trace::Faults seen_again_later;
      const Whereabouts found =
          whereabouts_of(trace, *thread, trace.kept_from_ns, seen_again_later);
      if (found.ranges.empty() || found.ranges.back().open_ns < kHangNs) continue;
      const Role role = role_of(*found.ranges.back().label.operation);
      signs.of_mpi |= is_mpi(role) && process.rank.is_known();
      has_lock_wait |= role == Role::kLockWait;
    }
    if (has_lock_wait) signs.of_locks.push_back(&process);
  }
  return signs;
}

// What one reader has found in its own processes.
struct Found {
  std::vector<Standing> ranks;
  std::vector<deadlock::Verdict> locks;
};

template <typename Visit>
void fields(Found& of, Visit& visit) {
  visit(of.ranks, of.locks);
}

void read_ranks(const trace::Trace& trace, std::vector<Standing>& ranks) {
  work_in_order(trace.processes.size(), [&](size_t index) -> InTurn {
    const trace::Process& process = trace.processes[index];
    const bool is_wanted = process.rank.is_known() && trace.is_ours(process);
    return [&ranks, read = is_wanted ? deadlock::standing_of(trace, process) : Standing()] {
      if (!read.callers.empty()) ranks.push_back(read);
    };
  });
}

// A script may run one job after another. This takes out those of the job that began last.
std::vector<Standing> take_last_job(std::vector<Standing>& by_start) {
  std::vector<Standing> job;
  std::set<uint32_t> ranks;
  while (!by_start.empty() && ranks.insert(by_start.back().process().rank.number).second &&
         (job.empty() || by_start.back().process().rank.of == job[0].process().rank.of)) {
    job.push_back(std::move(by_start.back()));
    by_start.pop_back();
  }
  return job;
}

// Where jobs run side by side, nothing tells which rank 1 goes with which rank 0.
void judge_jobs(const trace::Trace& trace, std::vector<Standing> ranks,
                std::vector<deadlock::Verdict>& verdicts) {
  std::ranges::stable_sort(ranks, {}, [](const Standing& each) { return each.process().start_ns; });
  uint64_t next_start_ns = trace::Window::kForever;
  while (!ranks.empty()) {
    const std::vector<Standing> job = take_last_job(ranks);
    const uint64_t start_ns = job.back().process().start_ns;
    const auto lasts_past = [](uint64_t ns) {
      return [ns](const Standing& each) { return each.process().end_ns > ns; };
    };
    const bool is_alone = std::ranges::none_of(ranks, lasts_past(start_ns)) &&
                          std::ranges::none_of(job, lasts_past(next_start_ns));
    next_start_ns = start_ns;
    if (!is_alone && job[0].process().rank.of != 1) continue;
    if (auto verdict = deadlock::verdict_on(deadlock::JobWaits(trace, job)))
      verdicts.push_back(std::move(*verdict));
  }
}

Finding finding_of(const trace::Trace& trace, deadlock::Verdict verdict) {
  Finding finding;
  finding.kind = verdict.is_deadlock ? kDeadlockKind : kLeftWaitingKind;
  finding.title = !verdict.is_deadlock    ? "Left waiting"
                  : verdict.doubt.empty() ? "Deadlock"
                                          : "Likely deadlock";
  finding.source = Place{verdict.where, "", Role::kOther}.source();
  finding.where = std::move(verdict.where);
  finding.within = std::move(verdict.within);
  finding.lost_ns = verdict.lost_ns;
  finding.thread_ns = verdict.thread_ns;
  finding.share = std::min(ratio(verdict.lost_ns, trace.period().length()), 1.0);
  finding.evidence = std::move(verdict.evidence);
  finding.doubt = std::move(verdict.doubt);
  finding.advice = std::move(verdict.advice);
  finding.example = verdict.example;
  finding.ranks = std::move(verdict.ranks);
  finding.waits_in = std::move(verdict.waits_in);
  return finding;
}

}  // namespace

std::vector<Finding> find_hangs(cluster::Team& team, const trace::Trace& trace) {
  const Signs signs = look_for_long_waits(trace);
  Found found;
  if (std::ranges::count(team.all_gather(signs.of_mpi ? "!" : ""), "!") != 0)
    read_ranks(trace, found.ranks);
  for (const trace::Process* process : signs.of_locks) {
    if (auto verdict = deadlock::judge_locks(trace, *process))
      found.locks.push_back(std::move(*verdict));
  }
  team.reduce([&found] { return pack(found); },
              [&](std::string_view bytes) {
                Found more;
                Places none;
                unpack(bytes, trace, none, more);
                std::ranges::move(more.ranks, std::back_inserter(found.ranks));
                std::ranges::move(more.locks, std::back_inserter(found.locks));
              });
  if (!team.is_first()) return {};

  std::vector<deadlock::Verdict> verdicts = std::move(found.locks);
  judge_jobs(trace, std::move(found.ranks), verdicts);
  std::erase_if(verdicts, [&trace](const deadlock::Verdict& verdict) {
    return std::ranges::none_of(verdict.threads,
                                [&](const auto* thread) { return trace.filter.keeps(*thread); });
  });
  std::ranges::stable_sort(verdicts, std::greater(), &deadlock::Verdict::is_deadlock);

  // Every process of a job may have the same deadlock among its threads.
  std::vector<Finding> findings;
  std::map<std::pair<bool, std::string>, std::pair<size_t, uint64_t>> repeats;
  for (deadlock::Verdict& verdict : verdicts) {
    const auto [entry, is_new] =
        repeats.try_emplace({verdict.is_deadlock, verdict.where}, findings.size(), 0);
    if (is_new) {
      findings.push_back(finding_of(trace, std::move(verdict)));
    } else {
      ++entry->second.second;
    }
  }
  for (const auto& [place, repeat] : repeats) {
    if (repeat.second == 0) continue;
    findings[repeat.first].evidence.push_back("The same happens at this place in " +
                                              counted(repeat.second, "other case") + ".");
  }
  return findings;
}

}  // namespace furrow::analysis
