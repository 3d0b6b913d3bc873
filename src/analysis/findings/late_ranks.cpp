#include "analysis/findings/late_ranks.h"

#include <fmt/core.h>

#include "analysis/findings/extra_work.h"
#include "analysis/findings/latecomers.h"
#include "base/units.h"

namespace furrow::analysis {
namespace {

// The MPI call that follows a stretch of work says nothing of what that work is.
Cause as_work(const Cause& cause) {
  const bool is_unnamed = cause.place == nullptr || (cause.is_before && is_mpi(cause.place->role));
  return is_unnamed ? Cause{nullptr, nullptr, true} : cause;
}

// The waits that have one main cause.
struct Waits {
  Loss loss;
  ByMember by_late_rank;
  Blame blame;
  std::map<Cause, uint64_t> calls;  // that wait

  template <typename Rename = std::identity>
  void add(const WaitAccount& account, const Cause& call, Rename rename = {}) {
    loss.merge(account.loss);
    by_late_rank.merge(account.by_late_rank);
    calls[call] += account.loss.thread_ns;
    const double scale = ratio(account.loss.thread_ns, account.blame.by_rank.sum());
    const auto scaled = [scale](uint64_t ns) { return rounded(real(ns) * scale); };
    for (const auto& [cause, ns] : account.blame.causes) blame.causes[rename(cause)] += scaled(ns);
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
  if (is_in_mpi(cause)) {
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
  if (late.empty() || (!blame.causes.empty() && is_in_mpi(cause))) {
    suspect.doubt =
        "Ranks that share their cores, with each other or with other programs, wait in the same "
        "way.";
  }
  if (!blame.causes.empty()) suspect.evidence.push_back(why_they_are_late(waits));
  suspect.evidence.push_back(where_they_wait(waits, wording.waiters));
  if (is_passed_on) {
    suspect.evidence.push_back(
        fmt::format("In {} of that time they wait for a rank that was itself kept waiting.",
                    roughly(blame.passed_on_ns, waits.loss.thread_ns)));
  }
  return suspect;
}

size_t count_ranks(const Ledger& ledger) {
  uint32_t ranks = 0;
  for (const auto& [index, rank] : ledger.job.ranks) {
    const Rank& place = rank.lead->process->rank;
    ranks = std::max({ranks, place.number + 1, place.of});
  }
  return ranks;
}

struct Explained {
  Awaited awaited;
  WaitAccount account;
  Cause call;
  Cause cause;  // the call, if the waits were too small to look into
};

// One of the two parts of each account.
std::vector<Explained> explain_waits(const Ledger& ledger, const ExtraWork& extra,
                                     WaitAccount ExtraWork::Parts::* wanted) {
  std::vector<Explained> all;
  for (const auto& [key, account] : ledger.job.waits) {
    const auto site = ledger.job.sites.find(key.second);
    if (site == ledger.job.sites.end()) continue;
    WaitAccount part = extra.divide(account).*wanted;
    if (part.loss.thread_ns == 0) continue;
    const Cause call{site->second.first, site->second.second};
    const Cause cause = part.blame.causes.empty() ? call : main_cause(part.blame.causes).first;
    // That ranks start at different times is the launcher's doing.
    if (cause.place != nullptr && cause.place->role == Role::kJobStart) continue;
    all.push_back({key.first, std::move(part), call, cause});
  }
  return all;
}

std::string how_much_more(size_t rank, const ExtraWork& extra) {
  const uint64_t ns = extra.work().at(rank);
  const auto& [idlest, least_ns] =
      *std::ranges::min_element(extra.work(), {}, [](const auto& entry) { return entry.second; });
  return fmt::format(
      "Rank {} has more work: it spends {} outside MPI, which is {} more than rank {}{}.", rank,
      readable_duration(ns), readable_duration(ns - least_ns), idlest,
      extra.work().size() == 2
          ? ""
          : fmt::format(" and {} more than the mean", readable_duration(ns - extra.mean_ns())));
}

Suspect suspect_work(const Waits& waits, const Cause& cause, size_t ranks, const ExtraWork& extra) {
  Suspect suspect = suspect_of(waits, cause, ranks, {"The other ranks", "", "", ""});
  size_t worst = 0;
  uint64_t worst_ns = 0;
  for (size_t rank = 0; rank < waits.by_late_rank.size(); ++rank) {
    if (waits.by_late_rank[rank] <= worst_ns || extra.part_explained(rank) == 0) continue;
    worst = rank;
    worst_ns = waits.by_late_rank[rank];
  }
  if (suspect.ranks.empty()) {  // no few stand out, since many have more
    suspect.evidence.front() = "Many ranks are late, and the rest have too little to do.";
  }
  suspect.evidence.insert(suspect.evidence.begin(), how_much_more(worst, extra));
  if (const double part = extra.part_explained(worst); part < 0.85) {
    suspect.evidence.push_back(fmt::format("The extra work accounts for {} of all waiting for it.",
                                           roughly(rounded(1000 * part), 1000)));
  }
  suspect.advice = fmt::format(
      "Balance the work: move some from rank {} to the ranks that wait. Faster or non-blocking "
      "communication would not help.{}",
      worst,
      cause.place == nullptr ? " Ranges around the main phases would show which it is." : "");
  if (extra.do_ranks_take_turns()) {
    suspect.advice = fmt::format(
        "The ranks take turns, so moving work gains nothing yet. Let them work at the same time, "
        "and then move some from rank {} to the others.",
        worst);
  }
  suspect.doubt = "A rank whose core is slower or shared looks the same as one with more work.";
  return suspect;
}

// Whether all ranks run this range, and its own imbalance accounts for most of its delay.
bool is_uneven_phase(const Ledger& ledger, const Cause& cause, const Waits& waits) {
  if (cause.place == nullptr || cause.is_before || !waits.blame.causes.contains(cause))
    return false;
  const auto found = ledger.job.ranges.find(cause.place);
  if (found == ledger.job.ranges.end() || found->second.ranks < count_ranks(ledger)) return false;
  const JobRange& range = found->second;
  return ratio(range.ranks * range.most_outside_ns - range.outside_ns,
               waits.blame.causes.at(cause)) >= 0.6;
}

}  // namespace

std::vector<Suspect> suspect_extra_work(const Ledger& ledger) {
  const ExtraWork extra(ledger);
  std::map<Cause, Waits> by_cause;
  std::vector<Explained> small;
  for (const Explained& each : explain_waits(ledger, extra, &ExtraWork::Parts::work)) {
    if (each.account.blame.causes.empty()) {
      small.push_back(each);
    } else {
      by_cause[as_work(each.cause)].add(each.account, each.call, as_work);
    }
  }
  const auto largest = std::ranges::max_element(
      by_cause, {}, [](const auto& entry) { return entry.second.loss.thread_ns; });
  const Cause likeliest = largest == by_cause.end() ? as_work({}) : largest->first;
  for (const Explained& each : small) by_cause[likeliest].add(each.account, each.call);

  const size_t ranks = count_ranks(ledger);
  std::vector<Suspect> suspects;
  suspects.reserve(by_cause.size());
  for (const auto& [cause, waits] : by_cause)
    suspects.push_back(suspect_work(waits, cause, ranks, extra));
  return suspects;
}

std::vector<Suspect> suspect_late_ranks(const Ledger& ledger, Awaited awaited,
                                        const WaitWording& wording) {
  const ExtraWork extra(ledger);
  uint64_t uneven_ns = 0;
  for (const Explained& each : explain_waits(ledger, extra, &ExtraWork::Parts::work))
    uneven_ns += each.account.loss.thread_ns;
  std::vector<Explained> rest = explain_waits(ledger, extra, &ExtraWork::Parts::rest);
  std::erase_if(rest, [awaited](const Explained& each) { return each.awaited != awaited; });
  uint64_t rest_ns = 0;
  for (const Explained& each : rest) rest_ns += each.account.loss.thread_ns;

  // Even work changes when each rank reaches its calls, so their order cannot be judged before.
  const bool is_secondary = uneven_ns > rest_ns && !extra.do_ranks_take_turns();
  const auto rename = [&](const Cause& cause) { return is_secondary ? as_work(cause) : cause; };
  std::map<Cause, Waits> by_cause;
  for (const Explained& each : rest)
    by_cause[rename(each.cause)].add(each.account, each.call, rename);
  const size_t ranks = count_ranks(ledger);
  std::vector<Suspect> suspects;
  suspects.reserve(by_cause.size());
  for (const auto& [cause, waits] : by_cause) {
    Suspect& suspect = suspects.emplace_back(suspect_of(waits, cause, ranks, wording));
    if (is_uneven_phase(ledger, cause, waits)) {
      suspect.advice = fmt::format(
          "Balance the work in {}, of which some ranks have more, or let them go on to their other "
          "work without waiting for it.",
          cause.place->name);
    }
    if (!is_secondary) continue;
    suspect.doubt = "Uneven work among the ranks loses more, and this may go away with it.";
    suspect.advice = "Balance the work first, and then record again.";
  }
  return suspects;
}

}  // namespace furrow::analysis
