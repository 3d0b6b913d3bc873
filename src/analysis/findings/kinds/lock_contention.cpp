// Threads wait for a lock, and then others wait for them.
#include <fmt/core.h>

#include "analysis/findings/findings.h"
#include "base/units.h"

namespace furrow::analysis::kinds {
namespace {

Suspect suspect_lock(const Place& place, const Contention& lock, const Place* within) {
  constexpr uint64_t kBriefNs = 2'000;
  const Loss& waits = lock.waits;
  const uint64_t mean_ns = waits.thread_ns / waits.count;
  Suspect suspect{&place, within, waits, {}, ""};
  suspect.loss.thread_ns += lock.knock_on_ns;
  suspect.evidence.push_back(
      fmt::format("Threads take it {} and wait for {} in all: {} on average, and {} at worst.",
                  counted(waits.count, "time"), readable_duration(waits.thread_ns),
                  readable_duration(mean_ns), readable_duration(waits.worst_ns)));
  if (lock.knock_on_ns >= waits.thread_ns / 20) {
    suspect.evidence.push_back(
        fmt::format("Others then wait at barriers for {} more, for those who were held up.",
                    readable_duration(lock.knock_on_ns)));
  }
  suspect.advice =
      mean_ns < kBriefNs
          ? "Take it less often: gather results for each thread and combine them once, or use a "
            "reduction or an atomic."
          : "Move work out of the lock or the `critical` or `ordered` block, or give independent "
            "data locks of their own.";
  if (2 * waits.worst_ns > waits.thread_ns) {
    suspect.doubt = "One wait makes most of this, so the thread ahead may just have lost its core.";
  }
  return suspect;
}

std::vector<Suspect> find_lock_contention(const Ledger& ledger) {
  ByPlace<Contention> locks;
  ByPlace<ByPlace<uint64_t>> annotations;  // around each lock
  for (const auto& [place, region] : ledger.regions) {
    if (region.work.size() == 1) continue;
    for (const auto& [where, lock] : region.locks) {
      locks[where].merge(lock);
      annotations[where][region.within] += lock.waits.thread_ns;
    }
  }
  std::vector<Suspect> suspects;
  for (const auto& [place, lock] : locks) {
    suspects.push_back(
        suspect_lock(*place, lock, heaviest(annotations[place], std::identity())->first));
  }
  return suspects;
}

}  // namespace

extern const Kind lock_contention = {"Lock contention", find_lock_contention};

}  // namespace furrow::analysis::kinds
