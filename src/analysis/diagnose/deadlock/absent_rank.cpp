#include "analysis/diagnose/deadlock/absent_rank.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "base/text.h"

namespace furrow::analysis::deadlock {
namespace {

// A process closes its connections a while before it is gone. And once one rank has failed and
// ended, a launcher ends the rest with SIGTERM, which is no cause of anything.
bool has_ended_first(const RankState& rank, const Caller& waiting) {
  const trace::Process& process = rank.process();
  if (!process.has_ended) return false;
  if (waiting.failed_at_ns == 0) return process.end_ns + kHangNs / 2 < waiting.end_ns();
  const bool is_terminated =
      rank.outcome.kind == trace::Outcome::Kind::kSignalled && rank.outcome.code == SIGTERM;
  return process.end_ns <
         (is_terminated ? waiting.thread->process->end_ns : waiting.failed_at_ns + 2 * kHangNs);
}

std::string how_it_ended(const trace::Outcome& outcome) {
  switch (outcome.kind) {
    using enum trace::Outcome::Kind;
    case kSignalled: return fmt::format("killed by signal {}", outcome.code);
    case kExited: return fmt::format("exited with status {}", outcome.code);
    default: return "ended";
  }
}

}  // namespace

AbsentRank judge_absent_rank(const RankState& rank, std::span<const Waiter* const> waiters) {
  using enum AbsentRank::State;
  constexpr size_t kMostLetters = 100;
  const Caller& caller = *std::ranges::min_element(rank.callers, {}, &Caller::quiet_ns);
  if (caller.failed_at_ns != 0) return {kHung, "came only after that"};
  const std::string where =
      (caller.within.empty() ? "" : " in " + shortened(caller.within, kMostLetters)) +
      (caller.call.empty() ? "; its last call was " + caller.last_call
                           : "; it was in " + caller.call);
  const auto is_first = [&](const Waiter* each) { return has_ended_first(rank, *each->caller); };
  if (std::ranges::all_of(waiters, is_first)) return {kGone, how_it_ended(rank.outcome) + where};
  if (waiters[0]->caller->failed_at_ns == 0 && caller.quiet_ns < kHangNs)
    return {kAtWork, "still at work" + where};
  return {kHung, "busy or blocked" + where};
}

}  // namespace furrow::analysis::deadlock
