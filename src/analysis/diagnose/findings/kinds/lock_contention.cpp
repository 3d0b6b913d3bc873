// Threads wait for a lock, and then others wait for them.
#include <fmt/core.h>

#include "analysis/diagnose/findings/holdups.h"
#include "base/units.h"

namespace furrow::analysis::kinds {
namespace {

Candidate describe_lock(const RangeName& name, const Contention& lock, const RangeName* within,
                        const Accounts& accounts) {
  constexpr uint64_t kBriefNs = 2'000;
  const Loss& waits = lock.waits;
  const uint64_t mean_ns = waits.thread_ns / waits.count;
  Candidate candidate{&name, within, waits, {}, ""};
  candidate.loss.thread_ns += lock.knock_on_ns;
  candidate.evidence.push_back(
      fmt::format("Threads take it {} and wait for {} in all: {} on average, and {} at worst.",
                  counted(waits.count, "time"), readable_duration(waits.thread_ns),
                  readable_duration(mean_ns), readable_duration(waits.worst_ns)));
  if (lock.knock_on_ns >= waits.thread_ns / 20) {
    candidate.evidence.push_back(
        fmt::format("Others then wait at barriers for {} more, for those who were held up.",
                    readable_duration(lock.knock_on_ns)));
  }
  candidate.advice =
      mean_ns < kBriefNs
          ? "Take it less often: gather results for each thread and combine them once, or use a "
            "reduction or an atomic."
          : "Move work out of the lock or the `critical` or `ordered` block, or give independent "
            "data locks of their own.";
  if (2 * waits.worst_ns > waits.thread_ns) {
    candidate.doubt =
        "One wait makes most of this, so the thread ahead may just have lost its core.";
  }
  // The runtime names the site of each wait, and the samples tell where it does not.
  candidate.culprit = function_of(name);
  if (!candidate.culprit)
    name_culprit(candidate, culprit_in(accounts.profile_of(&name)), "It is taken");
  return candidate;
}

bool is_lock(ThreadState state) { return state == ThreadState::kLock; }

// Any other lock than OpenMP's, of which only samples tell.
Candidate describe_sampled_lock(Candidate candidate, const std::string& in_call) {
  const bool is_python = std::ranges::any_of(candidate.takes, [](const auto& entry) {
    const RangeName* site = entry.first.second;
    return site != nullptr && site->place.language == trace::Language::kPython;
  });
  candidate.evidence.push_back(fmt::format("Threads are blocked on a lock here for {} in all{}.",
                                           readable_duration(candidate.loss.thread_ns), in_call));
  candidate.advice =
      is_python
          ? "If this code takes no lock itself, it waits for the interpreter's own (the GIL): use "
            "processes instead of threads, or move the work into calls that release it."
          : "Hold the lock for less time, take it less often, or give independent data locks of "
            "their own.";
  return candidate;
}

std::vector<Candidate> find_lock_contention(const Accounts& accounts) {
  ByName<Contention> locks;
  ByName<ByName<uint64_t>> annotations;  // around each lock
  for (const auto& [name, region] : accounts.regions) {
    if (region.work.size() == 1) continue;
    for (const auto& [where, lock] : region.locks) {
      locks[where].merge(lock);
      annotations[where][region.within] += lock.waits.thread_ns;
    }
  }
  std::vector<Candidate> candidates;
  for (const auto& [name, lock] : locks) {
    candidates.push_back(
        describe_lock(*name, lock, heaviest(annotations[name], std::identity())->first, accounts));
  }
  for (FunctionHoldup& holdup : holdups_by_function(accounts, is_lock))
    candidates.push_back(describe_sampled_lock(std::move(holdup.candidate), holdup.in_call));
  return candidates;
}

}  // namespace

extern const Kind lock_contention = {"Lock contention", find_lock_contention};

}  // namespace furrow::analysis::kinds
