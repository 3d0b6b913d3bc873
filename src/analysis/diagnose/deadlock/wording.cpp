#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "analysis/arithmetic.h"
#include "analysis/diagnose/deadlock/absent_rank.h"
#include "analysis/diagnose/deadlock/job_waits.h"
#include "analysis/range_name.h"
#include "base/lists.h"
#include "base/text.h"
#include "base/units.h"
#include "common/model/process_groups.h"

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

std::string call_text(const Caller& caller) {
  return caller.stall.site().empty()
             ? caller.call
             : fmt::format("{}{}{}", caller.call, trace::kPlaceJoint, caller.stall.site());
}

bool is_of_group(const Waiter* waiter) { return waiter->caller->detail == Detail::kProcessGroup; }

// A process group's number would mean nothing to its program.
std::string communicator_text(const Waiter& waiter, const Need& need) {
  return is_of_group(&waiter) && need.collective != nullptr
             ? "the group of " + need.collective->members.phrase()
             : communicator_text(need.pending.communicator);
}

std::string need_text(const Waiter& waiter, const Need& need) {
  const Pending& pending = need.pending;
  const std::string on = communicator_text(waiter, need);
  if (need.collective != nullptr && is_of_group(&waiter)) {
    const RankSet& absent = need.collective->absent;
    return fmt::format("{}collective {} of {}", absent.empty() ? "" : absent.phrase() + " in ",
                       readable_count(pending.sequence + 1), on);
  }
  if (need.collective != nullptr) {
    if (need.collective->absent.empty()) return fmt::format("a collective on {}", on);
    return fmt::format("{} to join a collective on {}", need.collective->absent.phrase(), on);
  }
  if (pending.kind == PendingKind::kReceive)
    return fmt::format("{} to send {} on {}", peer_text(pending.peer), tag_text(pending.tag), on);
  return fmt::format("{} to receive {} ({}) on {}", peer_text(pending.peer), tag_text(pending.tag),
                     readable_bytes(pending.bytes), on);
}

std::string needs_text(const Waiter& waiter) {
  if (waiter.needs.empty()) return "the other ranks";
  auto texts = list_of<std::string>(waiter.needs | std::views::take(kMostNeeds),
                                    [&](const Need& need) { return need_text(waiter, need); });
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
    hang_.is_deadlock = !stuck.empty();
    if (hang_.is_deadlock) waiters_ = std::move(stuck);
  }

  std::optional<Hang> take() {
    // MPI_Finalize may be slow for reasons of its own.
    const auto has_needs = [](const Waiter* waiter) { return !waiter->needs.empty(); };
    const auto is_done = [](const RankState* rank) {
      return rank == nullptr || rank->is_finalizing;
    };
    if (waiters_.empty() ||
        (std::ranges::none_of(waiters_, has_needs) && std::ranges::all_of(job_.ranks, is_done))) {
      return std::nullopt;
    }
    hang_.is_deadlock ? explain_deadlock() : explain_delay();

    // The ranks to blame come first. Those in collectives mostly wait only as a consequence.
    std::ranges::stable_sort(waiters_, {}, [this](const Waiter* waiter) {
      return std::tuple(!blamed_.contains(waiter->rank), waiter->needs.empty(),
                        !waiter->needs.empty() && waiter->needs[0].collective != nullptr);
    });
    tell_waits();
    std::ranges::move(reasons_, std::back_inserter(hang_.evidence));
    sum_up();
    return std::move(hang_);
  }

 private:
  void sum_up() {
    const Caller& first = *waiters_[0]->caller;
    const uint64_t end_ns = first.end_ns();
    hang_.where = call_text(first);
    hang_.source = source_of(first.stall.place);
    hang_.within = first.within;
    hang_.waits_in = first.call;
    hang_.example = {first.thread, saturating_sub(end_ns, first.for_ns), end_ns};
    for (const Waiter* waiter : waiters_) {
      hang_.thread_ns += waiter->caller->for_ns;
      hang_.threads.push_back(waiter->caller->thread);
      if (waiter->caller->failed_at_ns != 0) hang_.gone.push_back(waiter->caller->thread);
    }
    hang_.lost_ns = hang_.thread_ns / waiters_.size();
    for (const uint32_t rank : blamed_) {
      hang_.ranks.push_back(rank);
      if (job_.has(rank)) hang_.threads.push_back(job_.ranks[rank]->callers[0].thread);
    }
  }

  void tell_waits() {
    constexpr size_t kMostOneByOne = 4;
    std::vector<Waiters> groups;
    std::map<std::tuple<std::string, std::string, size_t>, size_t> numbers;
    for (const Waiter* waiter : waiters_) {
      const bool is_alone = waiters_.size() <= kMostOneByOne && !waiter->needs.empty() &&
                            waiter->needs[0].collective == nullptr;
      const auto [number, is_new] = numbers.try_emplace(
          {call_text(*waiter->caller), waiter->caller->within, is_alone ? groups.size() + 1 : 0},
          groups.size());
      if (is_new) groups.emplace_back();
      groups[number->second].push_back(waiter);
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
    hang_.evidence.push_back(capitalized(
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
    hang_.evidence.push_back(capitalized(fmt::format(
        "{} {} waited {}{} in {}{}{} for {}{}.", ranks.phrase(), by_count(ranks, "has", "have"),
        job_.lacks_start ? "at least " : "", readable_duration(least_ns),
        shortened(call_text(*first.caller), kMostNameLetters),
        within.empty() ? "" : ", in " + shortened(within, kMostNameLetters),
        are_alike ? "," : fmt::format("; rank {}, for one, waits", first.rank), needs,
        first.caller->failed_at_ns != 0 ? ", until that failed" : "")));
  }

  void explain_deadlock() {
    const bool is_mismatch = tell_mismatches();
    const bool has_finalizing = tell_finalizing();
    const bool is_send_first = !is_mismatch && !has_finalizing && tell_cycle();
    if (!is_mismatch && !has_finalizing) note_doubt();
    if (tell_near_misses()) {
      hang_.advice = "Make the send and the receive agree on peer, tag and communicator.";
    } else if (is_mismatch) {
      hang_.advice =
          "Call the same collectives, in the same order and with the same root, on all ranks of a "
          "communicator.";
    } else if (has_finalizing) {
      hang_.advice = "Look for the branch or loop bound by which those ranks skip their part.";
    } else if (is_send_first) {
      hang_.advice =
          "Each sends before it receives, which works only while MPI buffers the message. Use "
          "MPI_Sendrecv, or post MPI_Irecv first.";
    } else {
      hang_.advice = "Reorder the calls, so that one of these ranks does its part before it waits.";
    }
  }

  // A trace shows no thread before its first event.
  void note_doubt() {
    RankSet threaded;
    for (const uint32_t rank : blamed_) {
      if (job_.has(rank) && job_.ranks[rank]->is_threaded) threaded.add(rank);
    }
    if (threaded.empty()) return;
    hang_.doubt = fmt::format(
        "On {}, MPI_THREAD_MULTIPLE may be in force. If a thread there is still to make its first "
        "MPI call, that could end the wait.",
        threaded.phrase());
  }

  void blame_all_but_most(const Collective& collective) {
    for (const auto& [call, ranks] : collective.calls) {
      if (2 * ranks.size() > collective.members.size()) continue;
      for (uint32_t rank = 0; rank < job_.ranks.size(); ++rank) {
        if (ranks.contains(rank)) blamed_.insert(rank);
      }
    }
  }

  bool tell_mismatches() {
    std::set<const Collective*> told;
    for (const Waiter* waiter : waiters_) {
      for (const Need& need : waiter->needs) {
        const auto& [pending, collective] = need;
        if (collective == nullptr || !collective->is_mismatched()) continue;
        if (is_of_group(waiter)) {
          blame_all_but_most(*collective);
        } else {
          blamed_.insert(waiter->rank);
        }
        if (told.size() == kMostNeeds || !told.insert(collective).second) continue;
        std::vector<std::string> calls;
        for (const auto& [call, ranks] : collective->calls) {
          if (calls.size() < kMostGroups) calls.push_back(call + " on " + ranks.phrase());
        }
        reasons_.push_back(fmt::format("The collectives do not match: number {} on {} is {}.",
                                       readable_count(pending.sequence + 1),
                                       communicator_text(*waiter, need),
                                       fmt::join(calls, ", and ")));
      }
    }
    return !told.empty();
  }

  // Those who are waited for in MPI_Finalize, or beyond it.
  bool tell_finalizing() {
    const std::vector<bool> is_awaited = awaited();
    RankSet finalizing;
    for (uint32_t rank = 0; rank < job_.ranks.size(); ++rank) {
      if (!is_awaited[rank] || !job_.has(rank) || !job_.ranks[rank]->is_finalizing) continue;
      finalizing.add(rank);
      blamed_.insert(rank);
    }
    if (finalizing.empty()) return false;
    reasons_.push_back(capitalized(
        fmt::format("{} went on to MPI_Finalize, and will never do so.", finalizing.phrase())));
    return true;
  }

  // Returns whether all in it wait only for their sends.
  bool tell_cycle() {
    constexpr size_t kMostShown = 6;
    std::vector<size_t> cycle = job_.graph.cycle_from(job_.own_node(waiters_[0]->rank));
    std::erase_if(cycle, [this](size_t node) { return node >= job_.ranks.size(); });
    if (cycle.empty()) return false;
    std::ranges::rotate(cycle, std::ranges::min_element(cycle));
    for (const size_t rank : cycle) blamed_.insert(static_cast<uint32_t>(rank));
    if (cycle.size() == 1) {
      reasons_.push_back(fmt::format("No other rank can end the wait of rank {}.", cycle[0]));
    } else {
      reasons_.push_back(fmt::format(
          "They wait for each other in a cycle of {}: {} -> {}{}.", counted(cycle.size(), "rank"),
          fmt::join(std::span(cycle).first(std::min(kMostShown, cycle.size())), " -> "),
          cycle.size() > kMostShown ? "... -> " : "", cycle[0]));
    }
    return std::ranges::all_of(waiters_, [this](const Waiter* waiter) {
      return !blamed_.contains(waiter->rank) ||
             std::ranges::all_of(waiter->needs, [](const Need& need) {
               return need.pending.kind == PendingKind::kSend;
             });
    });
  }

  // A receive and an unreceived message that differ only in tag, communicator, sender or receiver.
  bool tell_near_misses() {
    std::multimap<int64_t, const Unreceived*> by_end;
    for (const Unreceived& message : job_.unreceived) {
      by_end.emplace(message.receiver, &message);
      by_end.emplace(~message.sender, &message);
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

  // `by_end` has each message under its receiver, and under the complement of its sender.
  static std::string nearest_miss(const std::multimap<int64_t, const Unreceived*>& by_end,
                                  int64_t rank, const Pending& wanted) {
    constexpr size_t kMostTried = 256;
    std::map<int, std::string> misses;  // the likeliest first
    for (const int64_t end : {rank, wanted.peer < 0 ? rank : ~wanted.peer}) {
      auto [entry, last] = by_end.equal_range(end);
      for (size_t tried = 0; entry != last && tried < kMostTried; ++entry, ++tried) {
        const Unreceived& message = *entry->second;
        const std::array differs = {wanted.tag != mpi::kAnyValue && wanted.tag != message.tag,
                                    wanted.communicator != message.communicator,
                                    wanted.peer != mpi::kAnyValue && wanted.peer != message.sender,
                                    rank != message.receiver};
        if (std::ranges::count(differs, true) != 1) continue;
        const auto which = static_cast<int>(std::ranges::find(differs, true) - differs.begin());
        if (!misses.contains(which)) misses[which] = miss_text(which, rank, wanted, message);
      }
    }
    return misses.empty() ? "" : misses.begin()->second;
  }

  static std::string miss_text(int which, int64_t rank, const Pending& wanted,
                               const Unreceived& message) {
    const std::string expects = fmt::format("rank {} expects {} from {}", rank,
                                            tag_text(wanted.tag), peer_text(wanted.peer));
    switch (which) {
      case 0:
        return fmt::format("{}, and rank {} sent it tag {}.", expects, message.sender, message.tag);
      case 1:
        return fmt::format("{} on {}, and rank {} sent it on {}.", expects,
                           communicator_text(wanted.communicator), message.sender,
                           communicator_text(message.communicator));
      case 2: return fmt::format("{}, and it came from rank {}.", expects, message.sender);
      default:
        return fmt::format("{}, and rank {} sent it to rank {}.", expects, message.sender,
                           message.receiver);
    }
  }

  [[nodiscard]] std::vector<bool> awaited() const {
    const auto node_of = [this](const Waiter* waiter) { return job_.own_node(waiter->rank); };
    return job_.graph.reach(list_of<WaitGraph::Node>(waiters_, node_of));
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
      blamed_.insert(rank);
      const bool is_in_group = job_.has(rank) && !job_.ranks[rank]->uses_mpi;
      states[is_in_group ? state_in_group(*job_.ranks[rank]) : state_of(rank, end_ns)].add(rank);
    }
    for (const auto& [state, ranks] : states) {
      if (reasons_.size() < kMostGroups)
        reasons_.push_back(capitalized(fmt::format("{}: {}.", ranks.phrase(), state)));
    }
    if (hang_.is_hung_collective) return advise_on_group();
    reasons_.emplace_back("The trace shows no cycle of waits.");
    hang_.advice = has_deaths_
                       ? "Find out why the awaited ranks ended, in their output or a core file."
                       : "Look at what the awaited ranks are doing. If they are only slow, the "
                         "job goes on by itself.";
  }

  void advise_on_group() {
    hang_.advice =
        has_deaths_ ? "Find out why the awaited ranks ended, in their output or the system's log."
                    : "Look at what the awaited ranks are doing.";
    hang_.advice +=
        " Every rank of a group must call each of its collectives, so look too for a branch, or a "
        "loader with fewer batches, by which one is skipped.";
    const auto has_failed = [](const Waiter* waiter) { return waiter->caller->failed_at_ns != 0; };
    if (!has_deaths_ && std::ranges::none_of(waiters_, has_failed))
      hang_.doubt =
          "An awaited rank may only be slow, as while it saves a checkpoint, and may still come.";
  }

  std::string state_in_group(const RankState& rank) {
    const auto [state, text] = judge_absent_rank(rank, waiters_);
    hang_.is_hung_collective |= state != AbsentRank::State::kAtWork;
    if (state == AbsentRank::State::kGone) {
      has_deaths_ = true;
      hang_.gone.push_back(rank.callers[0].thread);
    }
    return text;
  }

  // Of one that is waited for, and does not wait in turn.
  std::string state_of(uint32_t rank, uint64_t end_ns) {
    if (!job_.has(rank)) {
      return job_.is_filtered ? "not read, so it is not known why; leave out the filter to see"
                              : "not in the trace, so it is not known why";
    }
    const RankState& state = *job_.ranks[rank];
    const Caller& caller = *std::ranges::min_element(state.callers, {}, [](const Caller& each) {
      return std::pair(!each.call.empty(), each.for_ns);
    });
    const std::string within =
        caller.within.empty() ? "" : ", in " + shortened(caller.within, kMostNameLetters);
    const std::string where = (caller.call.empty() ? "outside MPI after " + caller.last_call
                                                   : "in " + call_text(caller)) +
                              within;
    const trace::Process& process = state.process();
    if (process.has_ended && process.end_ns + kHangNs / 2 < end_ns) {
      has_deaths_ = true;
      return "ended early with no MPI_Finalize, " + where;
    }
    if (caller.poll_ns >= kHangNs && caller.for_ns < kHangNs)
      return fmt::format("polling with {} and getting nothing{}", caller.last_call, within);
    if (caller.for_ns < kHangNs) return "still making MPI calls" + within;
    return caller.call.empty() ? "busy or blocked " + where : where + ", for no rank that is known";
  }

  const JobWaits& job_;
  Waiters waiters_;
  std::set<uint32_t> blamed_;  // the ranks to blame
  std::vector<std::string> reasons_;
  bool has_deaths_ = false;
  Hang hang_;
};

}  // namespace

std::optional<Hang> explain_hang(const JobWaits& job) { return Wording(job).take(); }

}  // namespace furrow::analysis::deadlock
