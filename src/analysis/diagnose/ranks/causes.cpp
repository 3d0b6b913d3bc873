// Matching tells which rank was late; this finds what it was doing instead. For a sample of the
// waits, both ranks' events are read again, from when the waiting one last left the same call. The
// range in which the late one spent more time is the cause. If that is MPI, it was held up itself,
// and the search moves on to the rank that it waited for. If that is the very rank that now waits,
// the two take turns, and the comparison starts again from when they last synchronised.
#include <algorithm>
#include <set>

#include "analysis/diagnose/samples/share_samples.h"
#include "analysis/diagnose/stages.h"

namespace furrow::analysis {
namespace {

// For the cause of one sampled wait.
struct Search {
  WaitAccount* account;
  uint64_t* events;  // read for that account
  uint64_t weight_ns;
  Wait wait;
  std::vector<const trace::Thread*> late_threads;
  std::set<const trace::Thread*> visited{};
  size_t restarts = 0;  // of the comparison
};

// Outside MPI. Gaps are compared as one, since what follows them differs with the rank's part.
std::map<Cause, uint64_t> excess_of(const Activities& late, const Activities& waiter) {
  std::map<Cause, uint64_t> causes;
  for (const auto& [key, ns] : late.ranges) {
    const auto usual = waiter.ranges.find(key);
    causes[{key.first, key.second}] =
        saturating_sub(ns, usual == waiter.ranges.end() ? 0 : usual->second);
  }
  std::map<Cause, uint64_t> gaps;
  for (const auto& [next, ns] : late.gaps) {
    const auto usual = waiter.gaps.find(next);
    gaps[{next, nullptr, true}] =
        saturating_sub(ns, usual == waiter.gaps.end() ? 0 : usual->second);
  }
  if (!gaps.empty())
    causes[largest_entry(gaps).first] =
        saturating_sub(sum_of_values(late.gaps), sum_of_values(waiter.gaps));
  return causes;
}

// Whether the late rank's longest call involved only the waiting rank, or was a collective, and
// most of the wait came after it.
bool has_synchronized_with_waiter(const Wait& wait, const Activities& late) {
  const auto is_waiter = [&](uint64_t peer) { return peer == wait.waiter->process->rank.number; };
  return wait.late.thread != nullptr && std::ranges::all_of(late.call_peers, is_waiter) &&
         2 * saturating_sub(wait.late.end_ns, late.call_time.to_ns) >=
             wait.late.end_ns - wait.late.start_ns;
}

// A rank that was held up by so much can have been late by as much.
void add_profiles(const Search& search, const Activities& late, const Activities& waiter) {
  const Interval& wait = search.wait.late;
  const uint64_t wait_ns = wait.end_ns - wait.start_ns;
  const Profile blocked = late.held_up.only(trace::is_blocked);
  Profile held_up =
      blocked.scaled_to(saturating_sub(blocked.ns(), waiter.held_up.ns(trace::is_blocked)));
  // A wait that is shorter than a time slice comes from the lack of a CPU only if that is usual.
  const uint64_t ready_ns = late.held_up.ns() - blocked.ns();
  const double usual =
      ratio(ready_ns, saturating_sub(wait.end_ns, search.wait.since_ns) + 2 * kBetweenLooksNs);
  if (ready_ns != 0) {
    held_up.add({ThreadState::kReady, nullptr},
                wait_ns >= kTimeSliceNs ? ready_ns : rounded(2 * usual * real(wait_ns)));
  }
  // In a long wait, samples also tell how much the late rank had more to do.
  const uint64_t own_ns =
      wait_ns >= 2 * kBetweenLooksNs ? saturating_sub(late.own.ns(), waiter.own.ns()) : 0;
  const uint64_t held_up_ns = std::min(held_up.ns(), saturating_sub(wait_ns, own_ns));
  Blame& blame = search.account->blame;
  blame.held_up.merge(
      held_up.scaled_to(rounded(real(search.weight_ns) * ratio(held_up_ns, wait_ns))));
  blame.of_late.merge(late.own);
  blame.of_waiters.merge(waiter.own);
}

// Returns whether the search goes on.
bool compare(Search& search, const JobIndex& job_index, const Activities& waiter,
             std::span<const Activities> late_threads) {
  constexpr size_t kLongestChain = 24;
  const auto busiest = std::ranges::min_element(late_threads, {}, &Activities::calls_ns);
  const Activities& late = *busiest;
  const trace::Thread* thread =
      search.late_threads[static_cast<size_t>(busiest - late_threads.begin())];
  std::map<Cause, uint64_t> causes = excess_of(late, waiter);
  uint64_t own_ns = sum_of_values(causes);

  const uint64_t held_up_ns = saturating_sub(late.calls_ns, waiter.calls_ns);
  if (2 * held_up_ns > own_ns && has_synchronized_with_waiter(search.wait, late) &&
      ++search.restarts < kLongestChain) {
    search.wait.since_ns = late.call_time.to_ns;
    return true;
  }
  if (held_up_ns > own_ns) {
    search.visited.insert({search.wait.waiter, thread});
    search.late_threads.clear();
    const JobIndex::Job& job = job_index.jobs()[job_index.job_of(*thread->process)];
    for (const uint64_t peer : late.call_peers) {
      if (!job.has(peer)) continue;
      const trace::Thread* main_thread = job.main_threads.at(static_cast<uint32_t>(peer));
      if (!search.visited.contains(main_thread)) search.late_threads.push_back(main_thread);
    }
    if (!search.late_threads.empty() && search.visited.size() < kLongestChain) {
      search.wait.waiter = thread;
      search.wait.late = {nullptr, late.call_time.from_ns, late.call_time.to_ns};
      return true;
    }
    causes = {{{late.call.first, late.call.second}, own_ns = 1}};
  }

  add_profiles(search, late, waiter);
  Blame& blame = search.account->blame;
  for (const auto& [cause, ns] : causes) {
    if (ns == 0) continue;
    const auto part_ns = static_cast<uint64_t>(real(search.weight_ns) * ratio(ns, own_ns));
    blame.causes[cause] += part_ns;
    blame.causes_by_rank[thread->process->rank.number][cause] += part_ns;
  }
  blame.by_rank.add(thread->process->rank.number, search.weight_ns);
  if (search.wait.late.thread == nullptr) blame.passed_on_ns += search.weight_ns;
  return false;
}

void run_searches(std::vector<Search> searches, const JobIndex& job_index, ActivityReader& reader) {
  while (!searches.empty()) {
    std::vector<Interval> intervals;
    for (const Search& search : searches) {
      const Wait& wait = search.wait;
      intervals.push_back(
          {wait.waiter, wait.since_ns, std::max(wait.since_ns, wait.late.start_ns)});
      for (const trace::Thread* thread : search.late_threads)
        intervals.push_back({thread, wait.since_ns, wait.late.end_ns});
    }
    const std::vector<Activities> answers = reader.ask(intervals);
    std::span rest(answers);
    for (Search& search : std::exchange(searches, {})) {
      const auto own = rest.first(1 + search.late_threads.size());
      rest = rest.subspan(own.size());
      *search.events += sum_of(own, &Activities::events);
      if (compare(search, job_index, own[0], own.subspan(1))) searches.push_back(std::move(search));
    }
  }
}

std::vector<WaitAccount*> worth_explaining(Accounts& accounts, double least_share) {
  constexpr size_t kMostExplained = 32;
  const double least_ns = least_share * real(accounts.rank_capacity.ns);
  uint64_t total_ns = 0;
  for (const auto& [key, account] : accounts.job.waits) total_ns += account.loss.thread_ns;
  std::vector<WaitAccount*> waits;
  for (auto& [key, account] : accounts.job.waits) {
    if (real(total_ns) >= least_ns && real(account.loss.thread_ns) >= least_ns / 50)
      waits.push_back(&account);
  }
  std::ranges::stable_sort(waits, {}, [](const WaitAccount* of) { return ~of->loss.thread_ns; });
  waits.resize(std::min(waits.size(), kMostExplained));
  return waits;
}

}  // namespace

void find_causes(const JobIndex& job_index, ActivityReader& reader, double least_share,
                 Accounts& accounts) {
  // A few waits can span most of a long trace. So samples come in growing batches, up to a limit.
  constexpr uint64_t kMostEvents = 1'000'000;
  const std::vector<WaitAccount*> waits = worth_explaining(accounts, least_share);
  std::vector<uint64_t> events(waits.size());
  for (size_t from = 0, to = 1; from < WaitAccount::kSampled; from = std::exchange(to, 4 * to)) {
    std::vector<Search> searches;
    for (size_t at = 0; at < waits.size(); ++at) {
      if (events[at] > kMostEvents) continue;
      const auto samples = waits[at]->weighted_samples();
      for (size_t next = from; next < std::min(to, samples.size()); ++next) {
        const auto& [wait, weight_ns] = samples[next];
        searches.push_back({waits[at], &events[at], weight_ns, wait, {wait.late.thread}});
      }
    }
    run_searches(std::move(searches), job_index, reader);
  }
}

}  // namespace furrow::analysis
