#include "analysis/deadlock/wording.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/deadlock/hangs.h"
#include "base/text.h"
#include "base/units.h"

namespace furrow::analysis::deadlock {
namespace {

using mpi::PendingKind;
using trace::RankSet;
using Waiters = std::vector<const Waiter*>;

constexpr size_t kMostGroups = 6;
constexpr size_t kMostNeeds = 3;
constexpr size_t kMostNameLetters = 100;

std::string capitalized(std::string text) {
  if (text.starts_with('r')) text[0] = 'R';
  return text;
}

std::string_view by_count(const RankSet& ranks, std::string_view one, std::string_view several) {
  return ranks.size() == 1 ? one : several;
}

std::string communicator_text(uint64_t number) {
  return number == mpi::kWorld ? "MPI_COMM_WORLD" : fmt::format("communicator {}", number);
}

std::string peer_text(int64_t peer) {
  if (peer == mpi::kAnyValue) return "any rank";
  return peer < 0 ? "a process of another job" : fmt::format("rank {}", peer);
}

std::string tag_text(int64_t tag) {
  return tag == mpi::kAnyValue ? "any tag" : fmt::format("tag {}", tag);
}

std::string place_text(const Caller& caller) {
  return caller.stall.site.empty() ? caller.call : caller.call + " @ " + caller.stall.site;
}

std::string need_text(const Need& need) {
  const Pending& pending = need.pending;
  const std::string on = communicator_text(pending.communicator);
  if (need.meeting != nullptr) {
    if (need.meeting->absent.empty()) return fmt::format("a collective on {}", on);
    return fmt::format("{} to join a collective on {}", need.meeting->absent.phrase(), on);
  }
  if (pending.kind == PendingKind::kReceive)
    return fmt::format("{} to send {} on {}", peer_text(pending.peer), tag_text(pending.tag), on);
  return fmt::format("{} to receive {} ({}) on {}", peer_text(pending.peer), tag_text(pending.tag),
                     readable_bytes(pending.bytes), on);
}

std::string needs_text(const Waiter& waiter) {
  if (waiter.needs.empty()) return "the other ranks";
  std::vector<std::string> texts;
  for (const Need& need : std::span(waiter.needs).first(std::min(kMostNeeds, waiter.needs.size())))
    texts.push_back(need_text(need));
  if (waiter.needs.size() > texts.size())
    texts.push_back(counted(waiter.needs.size() - texts.size(), "more request"));
  return fmt::format("{}", fmt::join(texts, ", and for "));
}

class Wording {
 public:
  explicit Wording(const JobWaits& job) : job_(job) {
    Waiters stuck;
    for (const Waiter& waiter : job.waiters) {
      waiters_.push_back(&waiter);
      if (job.graph.is_deadlocked(job.own_node(waiter.rank))) stuck.push_back(&waiter);
    }
    verdict_.is_deadlock = !stuck.empty();
    if (verdict_.is_deadlock) waiters_ = std::move(stuck);
  }

  std::optional<Verdict> take() {
    // MPI_Finalize may be slow for reasons of its own.
    const auto has_needs = [](const Waiter* waiter) { return !waiter->needs.empty(); };
    const auto is_done = [](const Standing* rank) {
      return rank == nullptr || rank->is_finalizing;
    };
    if (waiters_.empty() ||
        (std::ranges::none_of(waiters_, has_needs) && std::ranges::all_of(job_.ranks, is_done))) {
      return std::nullopt;
    }
    verdict_.is_deadlock ? explain_deadlock() : explain_delay();

    // Those at the heart of it come first, and a collective is mostly where the rest pile up.
    std::ranges::stable_sort(waiters_, {}, [this](const Waiter* waiter) {
      return std::tuple(!heart_.contains(waiter->rank), waiter->needs.empty(),
                        !waiter->needs.empty() && waiter->needs[0].meeting != nullptr);
    });
    tell_waits();
    std::ranges::move(reasons_, std::back_inserter(verdict_.evidence));
    sum_up();
    return std::move(verdict_);
  }

 private:
  void sum_up() {
    const Caller& first = *waiters_[0]->caller;
    const uint64_t end_ns = first.thread->process->end_ns;
    verdict_.where = place_text(first);
    verdict_.within = first.within;
    verdict_.waits_in = first.call;
    verdict_.example = {first.thread, end_ns - std::min(end_ns, first.for_ns), end_ns};
    for (const Waiter* waiter : waiters_) {
      verdict_.thread_ns += waiter->caller->for_ns;
      verdict_.threads.push_back(waiter->caller->thread);
    }
    verdict_.lost_ns = verdict_.thread_ns / waiters_.size();
    for (const uint32_t rank : heart_) {
      verdict_.ranks.push_back(rank);
      if (job_.has(rank)) verdict_.threads.push_back(job_.ranks[rank]->callers[0].thread);
    }
  }

  void tell_waits() {
    constexpr size_t kMostOneByOne = 4;
    std::vector<Waiters> groups;
    std::map<std::tuple<std::string, std::string, size_t>, size_t> places;
    for (const Waiter* waiter : waiters_) {
      const bool is_alone = waiters_.size() <= kMostOneByOne && !waiter->needs.empty() &&
                            waiter->needs[0].meeting == nullptr;
      const auto [place, is_new] = places.try_emplace(
          {place_text(*waiter->caller), waiter->caller->within, is_alone ? groups.size() + 1 : 0},
          groups.size());
      if (is_new) groups.emplace_back();
      groups[place->second].push_back(waiter);
    }
    RankSet rest;
    for (size_t at = 0; at < groups.size(); ++at) {
      if (at < kMostGroups) {
        tell_group(groups[at]);
      } else {
        for (const Waiter* waiter : groups[at]) rest.add(waiter->rank);
      }
    }
    if (rest.empty()) return;
    verdict_.evidence.push_back(capitalized(
        fmt::format("{} {} elsewhere.", rest.phrase(), by_count(rest, "waits", "wait"))));
  }

  void tell_group(const Waiters& group) {
    const Waiter& first = *group[0];
    const std::string needs = needs_text(first);
    RankSet ranks;
    uint64_t least_ns = first.caller->for_ns;
    for (const Waiter* waiter : group) {
      ranks.add(waiter->rank);
      least_ns = std::min(least_ns, waiter->caller->for_ns);
    }
    const bool are_alike = std::ranges::all_of(
        group, [&needs](const Waiter* waiter) { return needs_text(*waiter) == needs; });
    const std::string& within = first.caller->within;
    verdict_.evidence.push_back(capitalized(fmt::format(
        "{} {} waited {}{} in {}{}{} for {}.", ranks.phrase(), by_count(ranks, "has", "have"),
        job_.lacks_start ? "at least " : "", readable_duration(least_ns),
        shortened(place_text(*first.caller), kMostNameLetters),
        within.empty() ? "" : ", in " + shortened(within, kMostNameLetters),
        are_alike ? "," : fmt::format("; rank {}, for one, waits", first.rank), needs)));
  }

  void explain_deadlock() {
    const bool is_mismatch = tell_mismatches();
    const bool has_leavers = tell_leavers();
    const bool is_send_first = !is_mismatch && !has_leavers && tell_cycle();
    if (!is_mismatch && !has_leavers) note_doubt();
    if (tell_near_misses()) {
      verdict_.advice = "Make the send and the receive agree on peer, tag and communicator.";
    } else if (is_mismatch) {
      verdict_.advice =
          "Call the same collectives, in the same order and with the same root, on all ranks of a "
          "communicator.";
    } else if (has_leavers) {
      verdict_.advice = "Look for the branch or loop bound by which those ranks skip their part.";
    } else if (is_send_first) {
      verdict_.advice =
          "Each sends before it receives, which works only while MPI buffers the message. Use "
          "MPI_Sendrecv, or post MPI_Irecv first.";
    } else {
      verdict_.advice =
          "Reorder the calls, so that one of these ranks does its part before it waits.";
    }
  }

  // A trace shows no thread before its first event.
  void note_doubt() {
    RankSet threaded;
    for (const uint32_t rank : heart_) {
      if (job_.has(rank) && job_.ranks[rank]->is_threaded) threaded.add(rank);
    }
    if (threaded.empty()) return;
    verdict_.doubt = fmt::format(
        "On {}, MPI_THREAD_MULTIPLE may be in force. If a thread there is still to make its first "
        "MPI call, that could end the wait.",
        threaded.phrase());
  }

  bool tell_mismatches() {
    std::set<const Meeting*> told;
    for (const Waiter* waiter : waiters_) {
      for (const auto& [pending, meeting] : waiter->needs) {
        if (meeting == nullptr || !meeting->is_mismatched()) continue;
        heart_.insert(waiter->rank);
        if (told.size() == kMostNeeds || !told.insert(meeting).second) continue;
        std::vector<std::string> calls;
        for (const auto& [call, ranks] : meeting->calls) {
          if (calls.size() < kMostGroups) calls.push_back(call + " on " + ranks.phrase());
        }
        reasons_.push_back(fmt::format("The collectives do not match: number {} on {} is {}.",
                                       readable_count(pending.sequence + 1),
                                       communicator_text(pending.communicator),
                                       fmt::join(calls, ", and ")));
      }
    }
    return !told.empty();
  }

  // Those who are waited for in MPI_Finalize, or beyond it.
  bool tell_leavers() {
    const std::vector<bool> is_awaited = awaited();
    RankSet leavers;
    for (uint32_t rank = 0; rank < job_.ranks.size(); ++rank) {
      if (!is_awaited[rank] || !job_.has(rank) || !job_.ranks[rank]->is_finalizing) continue;
      leavers.add(rank);
      heart_.insert(rank);
    }
    if (leavers.empty()) return false;
    reasons_.push_back(capitalized(
        fmt::format("{} went on to MPI_Finalize, and will never do so.", leavers.phrase())));
    return true;
  }

  // Returns whether all in it wait only for their sends.
  bool tell_cycle() {
    constexpr size_t kMostShown = 6;
    std::vector<size_t> cycle = job_.graph.cycle_from(job_.own_node(waiters_[0]->rank));
    std::erase_if(cycle, [this](size_t node) { return node >= job_.ranks.size(); });
    if (cycle.empty()) return false;
    std::ranges::rotate(cycle, std::ranges::min_element(cycle));
    for (const size_t rank : cycle) heart_.insert(static_cast<uint32_t>(rank));
    if (cycle.size() == 1) {
      reasons_.push_back(fmt::format("No other rank can end the wait of rank {}.", cycle[0]));
    } else {
      reasons_.push_back(fmt::format(
          "They wait for each other in a cycle of {}: {} -> {}{}.", counted(cycle.size(), "rank"),
          fmt::join(std::span(cycle).first(std::min(kMostShown, cycle.size())), " -> "),
          cycle.size() > kMostShown ? "... -> " : "", cycle[0]));
    }
    return std::ranges::all_of(waiters_, [this](const Waiter* waiter) {
      return !heart_.contains(waiter->rank) ||
             std::ranges::all_of(waiter->needs, [](const Need& need) {
               return need.pending.kind == PendingKind::kSend;
             });
    });
  }

  // A receive and a spare message that differ in one thing.
  bool tell_near_misses() {
    std::multimap<int64_t, const Spare*> by_end;
    for (const Spare& spare : job_.spares) {
      by_end.emplace(spare.receiver, &spare);
      by_end.emplace(~spare.sender, &spare);
    }
    size_t found = 0;
    for (const Waiter* waiter : waiters_) {
      for (const Need& need : waiter->needs) {
        if (need.pending.kind != PendingKind::kReceive) continue;
        const std::string miss = nearest_miss(by_end, waiter->rank, need.pending);
        if (!miss.empty() && ++found <= kMostNeeds) reasons_.push_back("Near miss: " + miss);
      }
    }
    if (found > kMostNeeds) {
      reasons_.push_back(fmt::format("Near misses: {} more.", readable_count(found - kMostNeeds)));
    }
    return found != 0;
  }

  // `by_end` has each spare under its receiver, and under the complement of its sender.
  static std::string nearest_miss(const std::multimap<int64_t, const Spare*>& by_end, int64_t rank,
                                  const Pending& wanted) {
    constexpr size_t kMostTried = 256;
    std::map<int, std::string> misses;  // the likeliest first
    for (const int64_t end : {rank, wanted.peer < 0 ? rank : ~wanted.peer}) {
      auto [entry, last] = by_end.equal_range(end);
      for (size_t tried = 0; entry != last && tried < kMostTried; ++entry, ++tried) {
        const Spare& spare = *entry->second;
        const std::array differs = {wanted.tag != mpi::kAnyValue && wanted.tag != spare.tag,
                                    wanted.communicator != spare.communicator,
                                    wanted.peer != mpi::kAnyValue && wanted.peer != spare.sender,
                                    rank != spare.receiver};
        if (std::ranges::count(differs, true) != 1) continue;
        const auto which = static_cast<int>(std::ranges::find(differs, true) - differs.begin());
        if (!misses.contains(which)) misses[which] = miss_text(which, rank, wanted, spare);
      }
    }
    return misses.empty() ? "" : misses.begin()->second;
  }

  static std::string miss_text(int which, int64_t rank, const Pending& wanted, const Spare& spare) {
    const std::string expects = fmt::format("rank {} expects {} from {}", rank,
                                            tag_text(wanted.tag), peer_text(wanted.peer));
    switch (which) {
      case 0:
        return fmt::format("{}, and rank {} sent it tag {}.", expects, spare.sender, spare.tag);
      case 1:
        return fmt::format("{} on {}, and rank {} sent it on {}.", expects,
                           communicator_text(wanted.communicator), spare.sender,
                           communicator_text(spare.communicator));
      case 2: return fmt::format("{}, and it came from rank {}.", expects, spare.sender);
      default:
        return fmt::format("{}, and rank {} sent it to rank {}.", expects, spare.sender,
                           spare.receiver);
    }
  }

  [[nodiscard]] std::vector<bool> awaited() const {
    std::vector<WaitGraph::Node> from;
    from.reserve(waiters_.size());
    for (const Waiter* waiter : waiters_) from.push_back(job_.own_node(waiter->rank));
    return job_.graph.reach(std::move(from));
  }

  void explain_delay() {
    const std::vector<bool> is_awaited = awaited();
    RankSet waiting;
    uint64_t end_ns = 0;
    for (const Waiter* waiter : waiters_) {
      waiting.add(waiter->rank);
      end_ns = std::max(end_ns, waiter->caller->thread->process->end_ns);
    }
    std::map<std::string, RankSet> states;
    for (uint32_t rank = 0; rank < job_.ranks.size(); ++rank) {
      if (!is_awaited[rank] || waiting.contains(rank)) continue;
      if (job_.has(rank) && job_.ranks[rank]->is_finalizing) continue;
      heart_.insert(rank);
      states[state_of(rank, end_ns)].add(rank);
    }
    for (const auto& [state, ranks] : states) {
      if (reasons_.size() < kMostGroups)
        reasons_.push_back(capitalized(fmt::format("{}: {}.", ranks.phrase(), state)));
    }
    reasons_.emplace_back("The trace shows no cycle of waits.");
    verdict_.advice = has_deaths_
                          ? "Find out why the awaited ranks ended, in their output or a core file."
                          : "Look at what the awaited ranks are doing. If they are only slow, the "
                            "job goes on by itself.";
  }

  // Of one that is waited for, and does not wait in turn.
  std::string state_of(uint32_t rank, uint64_t end_ns) {
    if (!job_.has(rank)) {
      return job_.is_filtered ? "not read, so it is not known why; leave out the filter to see"
                              : "not in the trace, so it is not known why";
    }
    const Standing& standing = *job_.ranks[rank];
    const Caller& caller = *std::ranges::min_element(standing.callers, {}, [](const Caller& each) {
      return std::pair(!each.call.empty(), each.for_ns);
    });
    const std::string within =
        caller.within.empty() ? "" : ", in " + shortened(caller.within, kMostNameLetters);
    const std::string place = (caller.call.empty() ? "outside MPI after " + caller.last_call
                                                   : "in " + place_text(caller)) +
                              within;
    const trace::Process& process = standing.process();
    if (process.has_ended && process.end_ns + kHangNs / 2 < end_ns) {
      has_deaths_ = true;
      return "ended early with no MPI_Finalize, " + place;
    }
    if (caller.poll_ns >= kHangNs && caller.for_ns < kHangNs)
      return fmt::format("polling with {} and getting nothing{}", caller.last_call, within);
    if (caller.for_ns < kHangNs) return "still making MPI calls" + within;
    return caller.call.empty() ? "busy or blocked " + place : place + ", for no rank that is known";
  }

  const JobWaits& job_;
  Waiters waiters_;
  std::set<uint32_t> heart_;  // the ranks to blame
  std::vector<std::string> reasons_;
  bool has_deaths_ = false;
  Verdict verdict_;
};

}  // namespace

std::optional<Verdict> verdict_on(const JobWaits& job) { return Wording(job).take(); }

}  // namespace furrow::analysis::deadlock
