// A wait-for graph, to tell a deadlock from a long wait.
//
// A node is a thread, a rank or a collective, and its targets are those that it waits for. It needs
// either all of them, as at a barrier, or any one, as for a receive from any rank. A cycle is
// therefore not enough for a deadlock: a wait for any may be ended from outside the cycle. So the
// graph is reduced instead. A node that waits for nothing can go on and is released, which releases
// each node whose needs it completes, and so on. What is never released is deadlocked.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace furrow::analysis::deadlock {

class WaitGraph {
 public:
  using Node = size_t;
  enum class Needs : uint8_t { kAll, kAny };

  // With no targets, a node that needs all can go on, and one that needs any never can.
  Node add(Needs needs, std::vector<Node> targets = {});
  void set(Node node, Needs needs, std::vector<Node> targets);

  // Once all nodes are there.
  void solve();
  [[nodiscard]] bool is_deadlocked(Node node) const { return !nodes_[node].is_released; }

  // The nodes that can be reached from these, and these too.
  [[nodiscard]] std::vector<bool> reach(std::vector<Node> from) const;
  // The cycle to which a deadlocked node leads. Empty if it leads to a node with no targets.
  [[nodiscard]] std::vector<Node> cycle_from(Node node) const;

 private:
  struct Entry {
    Needs needs;
    std::vector<Node> targets;
    bool is_released = false;
  };

  std::vector<Entry> nodes_;
};

}  // namespace furrow::analysis::deadlock
