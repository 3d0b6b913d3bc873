#include "analysis/diagnose/findings/late_ranks.h"

#include <fmt/core.h>

#include "analysis/diagnose/findings/findings.h"
#include "base/units.h"

namespace furrow::analysis {
namespace {

// Names a cause of extra work. The MPI call that follows the work says nothing of what it is.
Cause as_work(const Cause& cause) {
  const bool is_unnamed = cause.name == nullptr || (cause.is_before && is_mpi(cause.name->role));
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
    blame.of_late.merge(account.blame.of_late);
    blame.of_waiters.merge(account.blame.of_waiters);
    blame.passed_on_ns += scaled(account.blame.passed_on_ns);
  }
};

std::string text_of(const Cause& cause) {
  if (cause.name == nullptr) return "outside all ranges";
  return (cause.is_before ? "before " : "") + cause.name->text;
}

std::string phrase_for(const Cause& cause) {
  if (cause.name == nullptr) return text_of(cause);
  return (cause.is_before ? "in code " : "in ") + text_of(cause);
}

// An estimate from a few samples deserves no more digits.
std::string roughly(uint64_t ns, uint64_t whole_ns) {
  return fmt::format("about {}0%", std::clamp<uint64_t>(rounded(10 * ratio(ns, whole_ns)), 1, 10));
}

// What a rank did by itself in a range or before one. With no name, that is all its work.
Profile work_in(const ThreadAccount& main, const Cause& cause) {
  if (cause.name == nullptr) return main.profile_of(nullptr, Part::kOutsideMpi).only(is_own);
  return main.profile_of(cause.name, cause.is_before ? Part::kBefore : Part::kWhole).only(is_own);
}

// Where the late ranks spend the time that the others do not.
Culprit culprit_of(const Accounts& accounts, const Cause& cause, const Waits& waits,
                   const std::vector<uint32_t>& late_ranks) {
  if (is_in_mpi(cause)) return culprit_in(accounts.profile_of(cause.name));
  Profile late;
  Profile others;
  for (const auto& [index, rank] : accounts.job.ranks) {
    const bool is_late =
        std::ranges::count(late_ranks, rank.main_thread->process->rank.number) != 0;
    (is_late ? late : others).merge(work_in(accounts.threads.at(rank.main_thread), cause));
  }
  const double scale =
      ratio(late_ranks.size(), saturating_sub(accounts.job.ranks.size(), late_ranks.size()));
  const Profile usual = others.scaled_to(rounded(real(others.ns()) * scale));
  // Totals tell most, unless they are even, as when ranks take turns or the late one changes.
  if (late.ns() >= usual.ns() + usual.ns() / 10) {
    if (Culprit culprit = culprit_in(late, usual)) return culprit;
  }
  if (Culprit culprit = culprit_in(waits.blame.of_late, waits.blame.of_waiters)) return culprit;
  const Culprit only = culprit_in(late_ranks.empty() ? others : late);
  return cause.name != nullptr && only.share >= 0.8 ? only : Culprit();
}

std::string where_they_wait(const Accounts& accounts, const Waits& waits, std::string_view waiters,
                            bool names_caller = true) {
  const Loss& loss = waits.loss;
  const Cause& call = largest_entry(waits.calls).first;
  const Culprit site = culprit_in(accounts.profile_of(call.name));
  return fmt::format("{} wait {}, {}in {}{}{}: for {} on average, and {} at worst.", waiters,
                     counted(loss.count, "time"), waits.calls.size() > 1 ? "most of all " : "",
                     text_of(call), call.within == nullptr ? "" : " within " + call.within->text,
                     names_caller && site && site.share > 0.5 ? ", called from " + site.text() : "",
                     readable_duration(loss.thread_ns / loss.count),
                     readable_duration(loss.worst_ns));
}

std::string why_they_are_late(const Waits& waits) {
  std::map<Cause, uint64_t> causes;
  for (const auto& [cause, ns] : waits.blame.causes)
    causes[{cause.name, nullptr, cause.is_before}] += ns;
  const uint64_t all_ns = waits.loss.thread_ns;
  const auto [first, first_ns] = largest_entry(causes);
  const std::string sentence =
      "The late rank spends more time " + phrase_for(first) + " than those that wait";
  causes.erase(first);
  if (causes.empty() || ratio(first_ns, all_ns) >= 0.85) return sentence + '.';
  const auto& [second, second_ns] = largest_entry(causes);
  return fmt::format("{}. That makes {} of its delay, and time {} makes {}.", sentence,
                     roughly(first_ns, all_ns), phrase_for(second), roughly(second_ns, all_ns));
}

std::string advice_on(const Cause& cause, const Waits& waits, bool is_steady,
                      const Culprit& culprit, const WaitKind& kind) {
  constexpr uint64_t kBriefNs = 10'000;
  if (waits.loss.thread_ns / waits.loss.count < kBriefNs) return std::string(kind.if_brief);
  if (waits.blame.causes.empty()) return std::string(kind.if_changing);
  if (is_in_mpi(cause)) {
    return "The late rank was held up in this call itself, so look first at what that waits for, "
           "or at how much it moves.";
  }
  return fmt::format(
      "{}{}", is_steady ? kind.if_steady : kind.if_changing,
      cause.is_before && !culprit ? " A range around the code that lies there would name it." : "");
}

Candidate candidate_of(const Accounts& accounts, const Waits& waits, const Cause& cause,
                       size_t ranks, const WaitKind& kind) {
  const Blame& blame = waits.blame;
  // Who is waited for is known exactly, but who is behind that only from the samples.
  const bool is_passed_on = 5 * blame.passed_on_ns >= waits.loss.thread_ns;
  const ByMember& by_rank = is_passed_on ? blame.by_rank : waits.by_late_rank;
  const std::vector<size_t> late = usual_stragglers(by_rank, ranks);
  const std::vector<uint32_t> late_ranks(late.begin(), late.end());
  Culprit culprit = culprit_of(accounts, cause, waits, late_ranks);

  Candidate candidate{cause.name,
                      cause.within,
                      waits.loss,
                      {who_is_late("rank", late, by_rank, ranks)},
                      advice_on(cause, waits, !late.empty(), culprit, kind),
                      text_of(cause)};
  candidate.ranks = late_ranks;
  candidate.waits_in = largest_entry(waits.calls).first.name;
  if (!accounts.samples.is_telling() &&
      (late.empty() || (!blame.causes.empty() && is_in_mpi(cause)))) {
    candidate.doubt =
        "Ranks that share their cores, with each other or with other programs, wait in the same "
        "way.";
  }
  if (culprit && cause.name == nullptr) {
    candidate.where = culprit.text();
  } else if (!blame.causes.empty()) {
    candidate.evidence.push_back(why_they_are_late(waits));
  }
  name_culprit(candidate, std::move(culprit),
               is_in_mpi(cause) ? "That call is made"
                                : "The time that the late rank takes beyond the others is");
  candidate.evidence.push_back(where_they_wait(accounts, waits, kind.waiters));
  if (is_passed_on) {
    candidate.evidence.push_back(
        fmt::format("In {} of that time they wait for a rank that was itself kept waiting.",
                    roughly(blame.passed_on_ns, waits.loss.thread_ns)));
  }
  return candidate;
}

size_t count_ranks(const Accounts& accounts) {
  uint32_t ranks = 0;
  for (const auto& [index, rank] : accounts.job.ranks) {
    const Rank& its = rank.main_thread->process->rank;
    ranks = std::max({ranks, its.number + 1, its.of});
  }
  return ranks;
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

Candidate describe_work(const Accounts& accounts, const Waits& waits, const Cause& cause,
                        size_t ranks) {
  const ExtraWork& extra = accounts.extra_work;
  Candidate candidate =
      candidate_of(accounts, waits, cause, ranks, {{}, "The other ranks", "", "", ""});
  size_t worst = 0;
  uint64_t worst_ns = 0;
  for (size_t rank = 0; rank < waits.by_late_rank.size(); ++rank) {
    if (waits.by_late_rank[rank] <= worst_ns || extra.part_explained(rank) == 0) continue;
    worst = rank;
    worst_ns = waits.by_late_rank[rank];
  }
  if (candidate.ranks.empty()) {  // too many have more work to name them
    candidate.evidence.front() = "Many ranks are late, and the rest have too little to do.";
  }
  candidate.evidence.insert(candidate.evidence.begin(), how_much_more(worst, extra));
  if (const double part = extra.part_explained(worst); part < 0.85) {
    candidate.evidence.push_back(
        fmt::format("The extra work accounts for {} of all waiting for it.",
                    roughly(rounded(1000 * part), 1000)));
  }
  candidate.advice = fmt::format(
      "Balance the work: move some from rank {} to the ranks that wait. Faster or non-blocking "
      "communication would not shorten these waits.{}",
      worst,
      cause.name == nullptr && !candidate.culprit
          ? " Ranges around the main phases would show which it is."
          : "");
  if (extra.do_ranks_take_turns()) {
    candidate.advice = fmt::format(
        "The ranks take turns, so moving work gains nothing yet. Let them work at the same time: "
        "check that each has a core of its own, and that none has to wait for another's result. "
        "Then move some work from rank {} to the others.",
        worst);
  }
  candidate.doubt =
      fmt::format("A rank whose core is slower{} looks the same as one with more work.",
                  accounts.samples.is_telling() ? "" : " or shared");
  return candidate;
}

// Unlike a rank with more work, a straggler may be blocked where it loses its time.
Culprit culprit_of_stragglers(const Accounts& accounts, const Waits& waits,
                              const std::vector<uint32_t>& late_ranks) {
  Profile late;
  Profile others;
  for (const auto& [index, rank] : accounts.job.ranks) {
    const bool is_late =
        std::ranges::count(late_ranks, rank.main_thread->process->rank.number) != 0;
    (is_late ? late : others)
        .merge(accounts.threads.at(rank.main_thread)
                   .profile_of(nullptr, Part::kByWorker)
                   .only([](ThreadState state) { return state != ThreadState::kReady; }));
  }
  const double scale =
      ratio(late_ranks.size(), saturating_sub(accounts.job.ranks.size(), late_ranks.size()));
  const Culprit culprit = culprit_in(late, others.scaled_to(rounded(real(others.ns()) * scale)));
  return culprit ? culprit : culprit_in(waits.blame.of_late, waits.blame.of_waiters);
}

Candidate describe_stragglers(const Accounts& accounts, const Waits& waits, size_t ranks) {
  const std::vector<size_t> late = usual_stragglers(waits.by_late_rank, ranks);
  const Cause& call = largest_entry(waits.calls).first;
  const Cause cause = waits.blame.causes.empty() ? call : largest_entry(waits.blame.causes).first;
  Candidate candidate{
      cause.name,
      cause.within,
      waits.loss,
      {who_is_late("rank", late, waits.by_late_rank, ranks)},
      "All ranks go at the pace of the slowest. Find out why it takes longer there, as with slower "
      "storage, larger batches or duties of its own; faster communication would not help.",
      text_of(cause)};
  candidate.ranks.assign(late.begin(), late.end());
  candidate.waits_in = call.name;
  Culprit culprit = culprit_of_stragglers(accounts, waits, candidate.ranks);
  const bool is_in_range = cause.name != nullptr && !cause.is_before && cause.name != call.name;
  if (culprit && !is_in_range) {
    candidate.where = culprit.text();
  } else if (!waits.blame.causes.empty()) {
    candidate.evidence.push_back(why_they_are_late(waits));
  }
  name_culprit(candidate, std::move(culprit),
               "The time that the late rank takes beyond the others is");
  candidate.evidence.push_back(where_they_wait(accounts, waits, "The others", false));
  if (call.name->role == Role::kKernel) {
    candidate.doubt =
        "The waiting is that of kernels, which other kernels may overlap. A slower device looks "
        "the same as a late host.";
  }
  return candidate;
}

// Whether all ranks run this range, and its own imbalance accounts for most of its delay.
bool is_uneven_phase(const Accounts& accounts, const Cause& cause, const Waits& waits) {
  if (cause.name == nullptr || cause.is_before || !waits.blame.causes.contains(cause)) return false;
  const auto found = accounts.job.ranges.find(cause.name);
  if (found == accounts.job.ranges.end() || found->second.ranks < count_ranks(accounts))
    return false;
  const JobRange& range = found->second;
  return ratio(range.ranks * range.most_outside_ns - range.outside_ns,
               waits.blame.causes.at(cause)) >= 0.6;
}

}  // namespace

std::vector<Candidate> find_extra_work(const Accounts& accounts) {
  const ExtraWork& extra = accounts.extra_work;
  std::map<Cause, Waits> by_cause;
  std::vector<ExplainedWaits> small;
  for (const ExplainedWaits& each : extra.for_work) {
    if (each.account.blame.causes.empty()) {
      small.push_back(each);
    } else {
      by_cause[as_work(each.cause)].add(each.account, each.call, as_work);
    }
  }
  const auto largest = std::ranges::max_element(
      by_cause, {}, [](const auto& entry) { return entry.second.loss.thread_ns; });
  const Cause likeliest = largest == by_cause.end() ? as_work({}) : largest->first;
  for (const ExplainedWaits& each : small) by_cause[likeliest].add(each.account, each.call);

  const size_t ranks = count_ranks(accounts);
  return list_of<Candidate>(by_cause, [&](const auto& entry) {
    return describe_work(accounts, entry.second, entry.first, ranks);
  });
}

std::vector<Candidate> find_stragglers(const Accounts& accounts) {
  const size_t ranks = count_ranks(accounts);
  std::map<std::vector<size_t>, Waits> by_ranks;
  for (const ExplainedWaits& each : accounts.extra_work.for_stragglers) {
    std::vector<size_t> late = usual_stragglers(each.account.by_late_rank, ranks);
    std::ranges::sort(late);
    by_ranks[late].add(each.account, each.call);
  }
  return list_of<Candidate>(by_ranks, [&](const auto& entry) {
    return describe_stragglers(accounts, entry.second, ranks);
  });
}

std::vector<Candidate> find_late_ranks(const Accounts& accounts, const WaitKind& kind) {
  const ExtraWork& extra = accounts.extra_work;
  const auto lost_ns = [](const ExplainedWaits& each) { return each.account.loss.thread_ns; };
  std::vector<ExplainedWaits> rest = extra.for_order;
  std::erase_if(rest, [&](const ExplainedWaits& each) { return each.awaited != kind.awaited; });

  // Balancing the work changes when each rank reaches its calls, so their order must be judged
  // after.
  const bool is_secondary =
      sum_of(extra.for_work, lost_ns) > sum_of(rest, lost_ns) && !extra.do_ranks_take_turns();
  const auto rename = [&](const Cause& cause) { return is_secondary ? as_work(cause) : cause; };
  std::map<Cause, Waits> by_cause;
  for (const ExplainedWaits& each : rest)
    by_cause[rename(each.cause)].add(each.account, each.call, rename);
  const size_t ranks = count_ranks(accounts);
  std::vector<Candidate> candidates;
  candidates.reserve(by_cause.size());
  for (const auto& [cause, waits] : by_cause) {
    Candidate& candidate =
        candidates.emplace_back(candidate_of(accounts, waits, cause, ranks, kind));
    if (is_uneven_phase(accounts, cause, waits)) {
      candidate.advice = fmt::format(
          "Balance the work in {}, of which some ranks have more, or let them go on to their other "
          "work without waiting for it.",
          cause.name->text);
    }
    if (!is_secondary) continue;
    candidate.doubt = "Uneven work among the ranks loses more, and this may go away with it.";
    candidate.advice = "Balance the work first, and then record again.";
  }
  return candidates;
}

}  // namespace furrow::analysis
