// A late rank is compared with the one that waited for it, from when the latter last left the same
// call. What it spent more time in is to blame. If that is MPI, it was held up itself, and the
// question passes to the rank that it waited for. But where the two take turns, it waited for the
// very rank that now waits, and they are compared from when they last met.
#include "analysis/ranks/causes.h"

#include <algorithm>
#include <set>

namespace furrow::analysis {
namespace {

struct Inquiry {
  WaitAccount* account;
  uint64_t* events;  // read for that account
  uint64_t weight_ns;
  Wait wait;
  std::vector<const trace::Thread*> suspects;
  std::set<const trace::Thread*> cleared{};
  size_t meetings = 0;  // from which the comparison began again
};

uint64_t excess(uint64_t ns, uint64_t usual_ns) { return ns - std::min(ns, usual_ns); }

uint64_t time_outside_ranges(const Activities& activities) {
  uint64_t ns = 0;
  for (const auto& [next, gap_ns] : activities.gaps) ns += gap_ns;
  return ns;
}

// Outside MPI. Gaps are compared as one, since what follows them differs with the rank's part.
std::map<Cause, uint64_t> excess_of(const Activities& late, const Activities& waiter) {
  std::map<Cause, uint64_t> causes;
  for (const auto& [key, ns] : late.ranges) {
    const auto usual = waiter.ranges.find(key);
    causes[{key.first, key.second}] = excess(ns, usual == waiter.ranges.end() ? 0 : usual->second);
  }
  std::map<Cause, uint64_t> gaps;
  for (const auto& [next, ns] : late.gaps) {
    const auto usual = waiter.gaps.find(next);
    gaps[{next, nullptr, true}] = excess(ns, usual == waiter.gaps.end() ? 0 : usual->second);
  }
  if (!gaps.empty())
    causes[main_cause(gaps).first] = excess(time_outside_ranges(late), time_outside_ranges(waiter));
  return causes;
}

// Whether the late rank's longest call was a meeting with the waiting one, most of the wait after.
bool has_met_waiter(const Wait& wait, const Activities& late) {
  const auto is_waiter = [&](uint64_t peer) { return peer == wait.waiter->process->rank.number; };
  return wait.late.thread != nullptr && std::ranges::all_of(late.call_peers, is_waiter) &&
         2 * excess(wait.late.end_ns, late.call_time.to_ns) >=
             wait.late.end_ns - wait.late.start_ns;
}

// Returns whether the inquiry goes on.
bool judge(Inquiry& inquiry, const Roster& roster, const Activities& waiter,
           std::span<const Activities> suspects) {
  constexpr size_t kLongestChain = 24;
  const auto busiest = std::ranges::min_element(suspects, {}, &Activities::calls_ns);
  const Activities& late = *busiest;
  const trace::Thread* thread = inquiry.suspects[static_cast<size_t>(busiest - suspects.begin())];
  std::map<Cause, uint64_t> causes = excess_of(late, waiter);
  uint64_t own_ns = 0;
  for (const auto& [cause, ns] : causes) own_ns += ns;

  const uint64_t held_up_ns = excess(late.calls_ns, waiter.calls_ns);
  if (2 * held_up_ns > own_ns && has_met_waiter(inquiry.wait, late) &&
      ++inquiry.meetings < kLongestChain) {
    inquiry.wait.since_ns = late.call_time.to_ns;
    return true;
  }
  if (held_up_ns > own_ns) {
    inquiry.cleared.insert({inquiry.wait.waiter, thread});
    inquiry.suspects.clear();
    const Roster::Job& job = roster.jobs()[roster.job_of(*thread->process)];
    for (const uint64_t peer : late.call_peers) {
      if (!job.has(peer)) continue;
      const trace::Thread* lead = job.leads.at(static_cast<uint32_t>(peer));
      if (!inquiry.cleared.contains(lead)) inquiry.suspects.push_back(lead);
    }
    if (!inquiry.suspects.empty() && inquiry.cleared.size() < kLongestChain) {
      inquiry.wait.waiter = thread;
      inquiry.wait.late = {nullptr, late.call_time.from_ns, late.call_time.to_ns};
      return true;
    }
    causes = {{{late.call.first, late.call.second}, own_ns = 1}};
  }

  Blame& blame = inquiry.account->blame;
  for (const auto& [cause, ns] : causes) {
    if (ns == 0) continue;
    const auto part_ns = static_cast<uint64_t>(real(inquiry.weight_ns) * ratio(ns, own_ns));
    blame.causes[cause] += part_ns;
    blame.causes_by_rank[thread->process->rank.number][cause] += part_ns;
  }
  blame.by_rank.add(thread->process->rank.number, inquiry.weight_ns);
  if (inquiry.wait.late.thread == nullptr) blame.passed_on_ns += inquiry.weight_ns;
  return false;
}

void pursue(std::vector<Inquiry> inquiries, const Roster& roster, ActivityReader& reader) {
  while (!inquiries.empty()) {
    std::vector<Moment> stretches;
    for (const Inquiry& inquiry : inquiries) {
      const Wait& wait = inquiry.wait;
      stretches.push_back(
          {wait.waiter, wait.since_ns, std::max(wait.since_ns, wait.late.start_ns)});
      for (const trace::Thread* suspect : inquiry.suspects)
        stretches.push_back({suspect, wait.since_ns, wait.late.end_ns});
    }
    const std::vector<Activities> answers = reader.ask(stretches);
    std::span rest(answers);
    for (Inquiry& inquiry : std::exchange(inquiries, {})) {
      const auto own = rest.first(1 + inquiry.suspects.size());
      rest = rest.subspan(own.size());
      for (const Activities& answer : own) *inquiry.events += answer.events;
      if (judge(inquiry, roster, own[0], own.subspan(1))) inquiries.push_back(std::move(inquiry));
    }
  }
}

std::vector<WaitAccount*> worth_explaining(Ledger& ledger, double least_share) {
  constexpr size_t kMostExplained = 32;
  const double least_ns = least_share * real(ledger.rank_capacity.ns);
  uint64_t total_ns = 0;
  for (const auto& [key, account] : ledger.job.waits) total_ns += account.loss.thread_ns;
  std::vector<WaitAccount*> accounts;
  for (auto& [key, account] : ledger.job.waits) {
    if (real(total_ns) >= least_ns && real(account.loss.thread_ns) >= least_ns / 50)
      accounts.push_back(&account);
  }
  std::ranges::stable_sort(accounts, {}, [](const WaitAccount* of) { return ~of->loss.thread_ns; });
  accounts.resize(std::min(accounts.size(), kMostExplained));
  return accounts;
}

}  // namespace

void find_causes(const Roster& roster, ActivityReader& reader, double least_share, Ledger& ledger) {
  // A few waits can span most of a long trace. So samples come in growing batches, up to a limit.
  constexpr uint64_t kMostEvents = 1'000'000;
  const std::vector<WaitAccount*> accounts = worth_explaining(ledger, least_share);
  std::vector<uint64_t> events(accounts.size());
  for (size_t from = 0, to = 1; from < WaitAccount::kSampled; from = std::exchange(to, 4 * to)) {
    std::vector<Inquiry> inquiries;
    for (size_t at = 0; at < accounts.size(); ++at) {
      if (events[at] > kMostEvents) continue;
      const auto samples = accounts[at]->weighted_samples();
      for (size_t next = from; next < std::min(to, samples.size()); ++next) {
        const auto& [wait, weight_ns] = samples[next];
        inquiries.push_back({accounts[at], &events[at], weight_ns, wait, {wait.late.thread}});
      }
    }
    pursue(std::move(inquiries), roster, reader);
  }
}

}  // namespace furrow::analysis
