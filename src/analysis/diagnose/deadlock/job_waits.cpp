#include "analysis/diagnose/deadlock/job_waits.h"

#include <fmt/core.h>

#include <algorithm>

namespace furrow::analysis::deadlock {
namespace {

using mpi::PendingKind;

bool has_lasted(const Caller& caller) {
  return !caller.call.empty() && (caller.for_ns >= kHangNs || caller.failed_at_ns != 0);
}

// Under MPI_THREAD_MULTIPLE one thread may listen for ever while the others work.
bool is_held_up(const RankState& rank) {
  if (!rank.is_threaded) return std::ranges::any_of(rank.callers, has_lasted);
  return std::ranges::all_of(rank.callers, has_lasted);
}

bool is_completion(const Caller& caller) {
  return caller.detail == Detail::kAwaitAll || caller.detail == Detail::kAwaitAny;
}

// The other collectives may end on a rank as soon as some of its peers have come.
bool needs_every_rank(Detail call) {
  using enum Detail;
  return call == kBarrier || call == kAllReduce || call == kAllGather || call == kAllToAll ||
         call == kSplit;
}

// To MPI, a function and its form for large counts are one collective.
std::string without_large_count(std::string_view call) {
  return std::string(call.substr(0, call.size() - (call.ends_with("_c") ? 2 : 0)));
}

// Whether a message that has found its receive could still be on its way.
bool may_be_in_flight(uint64_t bytes, uint64_t ns) {
  constexpr uint64_t kSlowestNsPerByte = 100;
  return bytes > ns / kSlowestNsPerByte;
}

// Null unless it is in a blocking collective of this communicator.
const Pending* collective_of(const Caller& caller, uint64_t communicator) {
  const std::vector<Pending>& pending = caller.stall.pending;
  const bool is_in_one = !is_completion(caller) && pending.size() == 1 &&
                         pending[0].kind == PendingKind::kCollective &&
                         pending[0].communicator == communicator;
  return is_in_one ? pending.data() : nullptr;
}

bool awaits_request_for(const Caller& caller, std::pair<uint64_t, uint64_t> collective) {
  return is_completion(caller) &&
         std::ranges::any_of(caller.stall.pending, [&](const Pending& each) {
           return each.kind == PendingKind::kCollective &&
                  std::pair(each.communicator, each.sequence) == collective;
         });
}

}  // namespace

JobWaits::JobWaits(const trace::Trace& trace, std::span<const RankState> job)
    : lacks_start(trace.kept_from_ns != 0),
      is_filtered(!trace.filter.ranks.empty() || !trace.filter.pids.empty()),
      is_whole_(!trace.has_holes() && !trace.has(Notice::kExcluded) &&
                !trace.has(Notice::kMaxSize) && trace.total(Severity::kDropped) == 0 &&
                trace.faults.lost.empty() && !lacks_start) {
  for (const RankState& state : job) {
    const auto [rank, size] = state.process().rank;
    ranks.resize(std::max<size_t>({ranks.size(), size, rank + size_t{1}}));
    ranks[rank] = &state;
  }
  std::vector<Node> unfinished;
  for (const RankState* rank : ranks) {
    is_stalled_.push_back(rank != nullptr && is_held_up(*rank));
    const bool is_finalizing = rank != nullptr && rank->is_finalizing;
    const Node node = graph.add(is_finalizing ? Needs::kAny : Needs::kAll);
    if (!is_finalizing) unfinished.push_back(node);
  }
  free_ = graph.add(Needs::kAll);
  finalizers_ = graph.add(Needs::kAll, std::move(unfinished));
  note_members();
  fill_inboxes();

  for (uint32_t rank = 0; rank < ranks.size(); ++rank) {
    if (!is_stalled_[rank]) continue;
    std::vector<Node> threads;
    for (const Caller& caller : ranks[rank]->callers) {
      if (has_lasted(caller)) threads.push_back(node_for(rank, caller));
    }
    if (!ranks[rank]->is_finalizing) graph.set(rank, Needs::kAny, std::move(threads));
  }
  graph.solve();

  for (size_t rank = 0; rank < ranks.size() && is_whole_; ++rank) {
    for (const auto& [channel, queue] : inboxes_[rank].queues) {
      if (queue.taken >= queue.sent) continue;
      unreceived.push_back(
          {channel.peer, static_cast<int64_t>(rank), channel.tag, channel.communicator});
    }
  }
}

void JobWaits::note_members() {
  for (uint32_t rank = 0; rank < ranks.size(); ++rank) {
    members_[mpi::kWorld].push_back(rank);
    if (ranks[rank] == nullptr) continue;
    for (const auto& [number, member] : ranks[rank]->communicators) {
      if (number != mpi::kWorld) members_[number].push_back(rank);
    }
  }
}

bool JobWaits::are_all_known(uint64_t communicator) const {
  if (communicator == mpi::kWorld) return true;
  const auto members = members_.find(communicator);
  return members != members_.end() && !members->second.empty() &&
         ranks[members->second[0]]->communicators.at(communicator).size == members->second.size();
}

void JobWaits::fill_inboxes() {
  inboxes_.resize(ranks.size());
  for (int64_t sender = 0; index(sender) < ranks.size(); ++sender) {
    if (!has(sender)) continue;
    const auto deliver = [&](const Channel& to, uint64_t sent, uint64_t bytes) {
      if (!has(to.peer)) return;
      Inbox::Queue& queue = inboxes_[index(to.peer)].queues[{sender, to.tag, to.communicator}];
      if (sent > queue.sent) queue = {sent, 0, bytes};
    };
    const RankState& state = *ranks[index(sender)];
    for (const auto& [to, flow] : state.sent) deliver(to, flow.next, flow.bytes);
    // The call that began it may not have been recorded.
    for (const Caller& caller : state.callers) {
      for (const Pending& each : caller.stall.pending) {
        if (each.kind == PendingKind::kSend)
          deliver({each.peer, each.tag, each.communicator}, each.sequence + 1, each.bytes);
      }
    }
  }
  for (size_t rank = 0; rank < ranks.size(); ++rank) {
    if (ranks[rank] == nullptr) continue;
    Inbox& inbox = inboxes_[rank];
    // Receives may end out of order, so their count is better, where it can be trusted.
    for (const auto& [from, flow] : ranks[rank]->received)
      inbox.queues[from].taken = is_whole_ ? flow.seen : flow.next;
    for (const auto& [number, request] : ranks[rank]->requests) {
      if (request.kind != PendingKind::kReceive) continue;
      if (const auto match = inbox.take(request)) inbox.matches.emplace(number, *match);
    }
    // Blocking ones come last. They are numbered from the top, where no request's number gets.
    for (const Caller& caller : ranks[rank]->callers) {
      for (const Pending& each : caller.stall.pending) {
        if (each.kind != PendingKind::kReceive || ranks[rank]->requests.contains(each.sequence))
          continue;
        if (const auto match = inbox.take(each))
          inbox.matches.emplace(each.sequence != 0 ? each.sequence : ~caller.thread->index, *match);
      }
    }
  }
}

std::optional<JobWaits::Inbox::Match> JobWaits::Inbox::take(const Pending& receive) {
  const bool is_from_any = receive.peer == mpi::kAnyValue;
  auto entry = is_from_any ? queues.begin() : queues.lower_bound({receive.peer, receive.tag, 0});
  for (; entry != queues.end() && (is_from_any || entry->first.peer == receive.peer); ++entry) {
    auto& [from, queue] = *entry;
    if (queue.taken < queue.sent && from.communicator == receive.communicator &&
        (from.tag == receive.tag || receive.tag == mpi::kAnyValue)) {
      ++queue.taken;
      return Match{from.peer, queue.bytes};
    }
  }
  return std::nullopt;
}

std::optional<JobWaits::Inbox::Match> JobWaits::partner_of(uint32_t rank, const Caller& caller,
                                                           const Pending& pending) {
  if (pending.kind == PendingKind::kReceive) {
    const auto& matches = inboxes_[rank].matches;
    const auto match =
        matches.find(pending.sequence != 0 ? pending.sequence : ~caller.thread->index);
    return match == matches.end() ? std::nullopt : std::optional(match->second);
  }
  if (!has(pending.peer)) return std::nullopt;
  const Inbox::Queue& queue =
      inboxes_[index(pending.peer)].queues[{rank, pending.tag, pending.communicator}];
  if (pending.sequence >= queue.taken) return std::nullopt;
  return Inbox::Match{pending.peer, pending.bytes};
}

JobWaits::Node JobWaits::node_of_any(uint64_t communicator) {
  const auto [entry, is_new] = any_member_.try_emplace(communicator);
  if (is_new) {
    std::vector<Node> senders(members_[communicator].begin(), members_[communicator].end());
    if (senders.empty() || !are_all_known(communicator)) senders.push_back(free_);
    entry->second = graph.add(Needs::kAny, std::move(senders));
  }
  return entry->second;
}

// Forever, if no rank's wait for it has failed.
uint64_t JobWaits::first_failure_in(const Key& key) {
  uint64_t ns = trace::Window::kForever;
  for (const uint32_t rank : members_[key.first]) {
    for (const Caller& caller : has(rank) ? std::span(ranks[rank]->callers) : std::span<Caller>()) {
      const Pending* const current = collective_of(caller, key.first);
      if (caller.failed_at_ns != 0 && current != nullptr && current->sequence == key.second)
        ns = std::min(ns, caller.failed_at_ns);
    }
  }
  return ns;
}

// Of those that saw no failure themselves. A process takes a while to be gone.
std::optional<uint32_t> JobWaits::first_to_die(uint64_t communicator, uint64_t by_ns) {
  std::optional<uint32_t> first;
  uint64_t end_ns = by_ns + kHangNs;
  for (const uint32_t rank : members_[communicator]) {
    if (!has(rank) || std::ranges::any_of(ranks[rank]->callers, &Caller::failed_at_ns)) continue;
    const trace::Process& process = ranks[rank]->process();
    if (!process.has_ended || process.end_ns >= end_ns) continue;
    first = rank;
    end_ns = process.end_ns;
  }
  return first;
}

const Collective& JobWaits::collective_at(const Key& key, Detail call) {
  const auto [entry, is_new] = collectives_.try_emplace(key);
  Collective& collective = entry->second;
  if (!is_new) return collective;

  const auto [communicator, sequence] = key;
  std::vector<Node> absent;
  std::map<std::string, std::map<int64_t, trace::RankSet>> roots;  // of those who are in it
  bool is_blocking = false;
  trace::RankSet requesters;  // who wait for a request of it
  const uint64_t failure_ns = first_failure_in(key);
  for (const uint32_t rank : members_[communicator]) {
    collective.members.add(rank);
    bool has_come = false;
    for (const Caller& caller : has(rank) ? std::span(ranks[rank]->callers) : std::span<Caller>()) {
      if (awaits_request_for(caller, key)) requesters.add(rank);
      const Pending* const current = collective_of(caller, communicator);
      if (current == nullptr || current->sequence < sequence) continue;
      has_come = true;
      if (current->sequence != sequence) continue;
      is_blocking = true;
      collective.calls[without_large_count(caller.call)].add(rank);
      if (current->peer >= 0) roots[caller.call][current->peer].add(rank);
    }
    if (has(rank) && ranks[rank]->communicators.contains(communicator)) {
      const CommunicatorState& member = ranks[rank]->communicators.at(communicator);
      has_come |= member.joined > sequence;
      if (member.joined == sequence + 1 && member.joined_at_ns > failure_ns) has_come = false;
      const auto past = std::ranges::find(member.latest, sequence, &PastCollective::sequence);
      if (past != member.latest.end()) collective.calls[without_large_count(past->call)].add(rank);
    }
    if (has_come) continue;
    absent.push_back(rank);
    collective.absent.add(rank);
  }
  if (absent.empty() && failure_ns != trace::Window::kForever) {
    if (const std::optional<uint32_t> dead = first_to_die(communicator, failure_ns)) {
      absent.push_back(*dead);
      collective.absent.add(*dead);
    }
  }
  if (is_blocking && !requesters.empty()) collective.calls["a non-blocking one"] = requesters;
  if (collective.calls.size() == 1 && roots.size() == 1 && roots.begin()->second.size() > 1) {
    collective.calls.clear();
    for (const auto& [root, callers] : roots.begin()->second)
      collective.calls[fmt::format("{} with root {}", roots.begin()->first, root)] = callers;
  }

  if (collective.is_mismatched()) {
    collective.node = graph.add(Needs::kAny);
    return collective;
  }
  if (absent.empty() || !are_all_known(communicator)) absent.push_back(free_);
  collective.node =
      graph.add(is_whole_ && needs_every_rank(call) ? Needs::kAll : Needs::kAny, std::move(absent));
  return collective;
}

// A receive with no message surely holds its call up. A send with no receive may not, since the
// library may have buffered it, and one that is matched may be waiting for its peer to enter MPI.
// Of those, all that is known is that at least one has not ended.
JobWaits::Node JobWaits::node_for(uint32_t rank, const Caller& caller) {
  Waiter waiter{rank, &caller, {}};
  std::vector<Pending> awaited = caller.stall.pending;
  const size_t listed = awaited.size();
  if (caller.stall.count > listed) {
    for (const auto& [number, request] : ranks[rank]->requests) {
      if (std::ranges::count(caller.stall.pending, request.name(), &Pending::name) == 0)
        awaited.push_back(request);
    }
  }

  const bool needs_all = caller.detail != Detail::kAwaitAny;
  std::vector<Node> sure;
  std::vector<Node> possible;
  for (size_t at = 0; at < awaited.size(); ++at) {
    const Pending& each = awaited[at];
    const bool is_sure = needs_all && is_whole_ && at < listed && each.kind != PendingKind::kSend;
    if (each.kind == PendingKind::kCollective) {
      const Collective& collective =
          collective_at({each.communicator, each.sequence}, caller.detail);
      if (collective.absent.contains(rank)) continue;  // it came too late, or died there
      const bool is_need = !collective.absent.empty() || collective.is_mismatched();
      (is_sure && is_need ? sure : possible).push_back(collective.node);
      if (is_need) waiter.needs.push_back({each, &collective});
    } else if (const auto partner = partner_of(rank, caller, each)) {
      if (!needs_all || may_be_in_flight(partner->bytes, caller.for_ns)) {
        possible.push_back(free_);
      } else if (!is_stalled(partner->peer) && !ranks[index(partner->peer)]->is_finalizing) {
        possible.push_back(node_of_peer(partner->peer));
      }
    } else {
      // What a rank that is not in the trace has sent is not known.
      (is_sure && (has(each.peer) || each.peer == mpi::kAnyValue) ? sure : possible)
          .push_back(each.peer == mpi::kAnyValue ? node_of_any(each.communicator)
                                                 : node_of_peer(each.peer));
      waiter.needs.push_back({each});
    }
  }
  if (waiter.needs.empty() && !ranks[rank]->is_finalizing) return free_;
  waiters.push_back(std::move(waiter));
  return sure.empty() ? graph.add(Needs::kAny, std::move(possible))
                      : graph.add(Needs::kAll, std::move(sure));
}

}  // namespace furrow::analysis::deadlock
