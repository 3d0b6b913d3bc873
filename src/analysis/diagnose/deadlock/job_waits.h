// Builds the wait-for graph of a job: what each stalled rank still needs, and from whom.
//
// MPI's matching is replayed on what was left over: the messages that were sent and not received go
// to the receives that are open, in the order of their posting. A send or receive that then has no
// partner is an edge to its peer, and a collective has edges to the ranks that have not joined it.
// Where the trace leaves doubt, the rank is taken to be able to go on, so that no deadlock is
// reported that is none.
#pragma once

#include <map>
#include <set>
#include <span>

#include "analysis/diagnose/deadlock/hangs.h"
#include "analysis/diagnose/deadlock/rank_state.h"
#include "analysis/diagnose/deadlock/wait_graph.h"
#include "trace/format/rank_set.h"

namespace furrow::analysis::deadlock {

// One collective that some rank is stalled in.
struct Collective {
  WaitGraph::Node node = 0;
  trace::RankSet absent;
  trace::RankSet members;
  std::map<std::string, trace::RankSet> calls;  // those who have come, by what they called

  [[nodiscard]] bool is_mismatched() const { return calls.size() > 1; }
};

struct Need {
  Pending pending;
  const Collective* collective = nullptr;  // for a collective
};

struct Waiter {
  uint32_t rank = 0;
  const Caller* caller = nullptr;
  std::vector<Need> needs;  // that no other rank has met yet
};

// Messages that were sent, and that no receive has asked for.
struct Unreceived {
  int64_t sender = 0;
  int64_t receiver = 0;
  int64_t tag = 0;
  uint64_t communicator = 0;
};

class JobWaits {
 public:
  JobWaits(const trace::Trace& trace, std::span<const RankState> job);
  JobWaits(const JobWaits&) = delete;
  JobWaits& operator=(const JobWaits&) = delete;

  // Whether all that could call MPI in this rank have long been inside it.
  [[nodiscard]] bool is_stalled(int64_t rank) const {
    return has(rank) && is_stalled_[index(rank)];
  }
  [[nodiscard]] bool has(int64_t rank) const {
    return rank >= 0 && index(rank) < ranks.size() && ranks[index(rank)] != nullptr;
  }
  static WaitGraph::Node index(int64_t rank) { return static_cast<size_t>(rank); }
  // A rank in MPI_Finalize can meet no need, so its own wait has another node.
  [[nodiscard]] WaitGraph::Node own_node(uint32_t rank) const {
    return ranks[rank]->is_finalizing ? finalizers_ : rank;
  }

  bool lacks_start;                     // so a wait may be older than it seems
  bool is_filtered;                     // some ranks may not have been read
  std::vector<const RankState*> ranks;  // null for one that is not in the trace
  std::vector<Waiter> waiters;          // by rank
  std::vector<Unreceived> unreceived;   // empty if events are missing
  WaitGraph graph;                      // its first nodes are the ranks

 private:
  using Needs = WaitGraph::Needs;
  using Node = WaitGraph::Node;
  using Key = std::pair<uint64_t, uint64_t>;  // a collective's communicator and sequence

  struct Inbox {
    struct Queue {
      uint64_t sent = 0;
      uint64_t taken = 0;  // received, or due to a receive that is open
      uint64_t bytes = 0;  // of the last
    };
    struct Match {
      int64_t peer;
      uint64_t bytes;
    };

    std::optional<Match> take(const Pending& receive);

    std::map<Channel, Queue> queues;
    std::map<uint64_t, Match> matches;  // by request
  };

  void fill_inboxes();
  void note_members();
  Node node_for(uint32_t rank, const Caller& caller);
  [[nodiscard]] Node node_of_peer(int64_t peer) const {
    return index(peer) < ranks.size() ? index(peer) : free_;
  }
  Node node_of_any(uint64_t communicator);
  const Collective& collective_at(const Key& key, Detail call);
  [[nodiscard]] uint64_t first_failure_in(const Key& key);
  [[nodiscard]] std::optional<uint32_t> first_to_die(uint64_t communicator, uint64_t by_ns);
  [[nodiscard]] bool are_all_known(uint64_t communicator) const;
  std::optional<Inbox::Match> partner_of(uint32_t rank, const Caller& caller,
                                         const Pending& pending);

  bool is_whole_;        // no events are missing
  Node free_ = 0;        // waits for nothing, and stands for all that is not known
  Node finalizers_ = 0;  // waits for all ranks that have not reached MPI_Finalize
  std::vector<bool> is_stalled_;
  std::vector<Inbox> inboxes_;
  std::map<uint64_t, std::vector<uint32_t>> members_;
  std::map<uint64_t, Node> any_member_;
  std::map<Key, Collective> collectives_;
};

// Empty if no rank waits for another. It has few sentences, however many ranks there are.
std::optional<Hang> explain_hang(const JobWaits& job);

}  // namespace furrow::analysis::deadlock
