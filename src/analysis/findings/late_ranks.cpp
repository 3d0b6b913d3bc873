#include "analysis/findings/late_ranks.h"

#include <fmt/core.h>

#include "analysis/findings/latecomers.h"
#include "base/units.h"

namespace furrow::analysis {
namespace {

// The waits that have one main cause.
struct Waits {
  Loss loss;
  ByMember by_late_rank;
  Blame blame;
  std::map<Cause, uint64_t> calls;  // that wait

  void add(const WaitAccount& account, const Cause& call) {
    loss.merge(account.loss);
    by_late_rank.merge(account.by_late_rank);
    calls[call] += account.loss.thread_ns;
    const double scale = ratio(account.loss.thread_ns, account.blame.by_rank.sum());
    const auto scaled = [scale](uint64_t ns) { return rounded(real(ns) * scale); };
    for (const auto& [cause, ns] : account.blame.causes) blame.causes[cause] += scaled(ns);
    for (size_t rank = 0; rank < account.blame.by_rank.size(); ++rank)
      blame.by_rank.add(rank, scaled(account.blame.by_rank[rank]));
    blame.passed_on_ns += scaled(account.blame.passed_on_ns);
  }
};

std::string name_of(const Cause& cause) {
  if (cause.place == nullptr) return "outside all ranges";
  return (cause.is_before ? "before " : "") + cause.place->name;
}

std::string phrase_for(const Cause& cause) {
  if (cause.place == nullptr) return name_of(cause);
  return (cause.is_before ? "in code " : "in ") + name_of(cause);
}

// An estimate from a few samples deserves no more digits.
std::string roughly(uint64_t ns, uint64_t whole_ns) {
  return fmt::format("about {}0%", std::clamp<uint64_t>(rounded(10 * ratio(ns, whole_ns)), 1, 10));
}

std::string where_they_wait(const Waits& waits, std::string_view waiters) {
  const Loss& loss = waits.loss;
  const Cause& call = main_cause(waits.calls).first;
  return fmt::format("{} wait {}, {}in {}{}: for {} on average, and {} at worst.", waiters,
                     counted(loss.count, "time"), waits.calls.size() > 1 ? "most of all " : "",
                     name_of(call), call.within == nullptr ? "" : " within " + call.within->name,
                     readable_duration(loss.thread_ns / loss.count),
                     readable_duration(loss.worst_ns));
}

std::string why_they_are_late(const Waits& waits) {
  std::map<Cause, uint64_t> causes;
  for (const auto& [cause, ns] : waits.blame.causes)
    causes[{cause.place, nullptr, cause.is_before}] += ns;
  const uint64_t all_ns = waits.loss.thread_ns;
  const auto [first, first_ns] = main_cause(causes);
  const std::string sentence =
      "The late rank spends more time " + phrase_for(first) + " than those that wait";
  causes.erase(first);
  if (causes.empty() || ratio(first_ns, all_ns) >= 0.85) return sentence + '.';
  const auto& [second, second_ns] = main_cause(causes);
  return fmt::format("{}. That makes {} of its delay, and time {} makes {}.", sentence,
                     roughly(first_ns, all_ns), phrase_for(second), roughly(second_ns, all_ns));
}

std::string advice_on(const Cause& cause, const Waits& waits, bool is_steady,
                      const WaitWording& wording) {
  constexpr uint64_t kBriefNs = 10'000;
  if (waits.loss.thread_ns / waits.loss.count < kBriefNs) return std::string(wording.if_brief);
  if (waits.blame.causes.empty()) return std::string(wording.if_changing);
  if (!cause.is_before && is_mpi(cause.place->role)) {
    return "The late rank was held up in this call itself, so look first at what that waits for, "
           "or at how much it moves.";
  }
  return fmt::format(
      "{}{}", is_steady ? wording.if_steady : wording.if_changing,
      cause.is_before ? " A range around the code that lies there would name it." : "");
}

Suspect suspect_of(const Waits& waits, const Cause& cause, size_t ranks,
                   const WaitWording& wording) {
  const Blame& blame = waits.blame;
  // Who is waited for is known exactly, but who is behind that only from the samples.
  const bool is_passed_on = 5 * blame.passed_on_ns >= waits.loss.thread_ns;
  const ByMember& by_rank = is_passed_on ? blame.by_rank : waits.by_late_rank;
  const std::vector<size_t> late = usual_latecomers(by_rank, ranks);

  Suspect suspect{cause.place,
                  cause.within,
                  waits.loss,
                  {who_is_late("rank", late, by_rank, ranks)},
                  advice_on(cause, waits, !late.empty(), wording),
                  name_of(cause)};
  suspect.ranks.assign(late.begin(), late.end());
  suspect.waits_in = main_cause(waits.calls).first.place;
  if (!blame.causes.empty()) suspect.evidence.push_back(why_they_are_late(waits));
  suspect.evidence.push_back(where_they_wait(waits, wording.waiters));
  if (is_passed_on) {
    suspect.evidence.push_back(
        fmt::format("In {} of that time they wait for a rank that was itself kept waiting.",
                    roughly(blame.passed_on_ns, waits.loss.thread_ns)));
  }
  return suspect;
}

}  // namespace

std::vector<Suspect> suspect_late_ranks(const Ledger& ledger, Awaited awaited,
                                        const WaitWording& wording) {
  std::map<Cause, Waits> by_cause;
  for (const auto& [key, account] : ledger.job.waits) {
    const auto site = ledger.job.sites.find(key.second);
    if (key.first != awaited || site == ledger.job.sites.end()) continue;
    const Cause call{site->second.first, site->second.second};
    const Cause cause =
        account.blame.causes.empty() ? call : main_cause(account.blame.causes).first;
    // That ranks start at different times is the launcher's doing.
    if (cause.place != nullptr && cause.place->role == Role::kJobStart) continue;
    by_cause[cause].add(account, call);
  }

  uint32_t ranks = 0;
  for (const auto& [index, rank] : ledger.job.ranks) {
    const Rank& place = rank.lead->process->rank;
    ranks = std::max({ranks, place.number + 1, place.of});
  }
  std::vector<Suspect> suspects;
  suspects.reserve(by_cause.size());
  for (const auto& [cause, waits] : by_cause)
    suspects.push_back(suspect_of(waits, cause, ranks, wording));
  return suspects;
}

}  // namespace furrow::analysis
