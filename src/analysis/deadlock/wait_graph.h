// A wait-for graph in which a node needs either all of its targets or any one of them.
//
// A node that waits for nothing can go on. So can one whose needs are met by such nodes, and so on.
// What is left when nothing more is released can never go on: it is deadlocked. A mere cycle is not
// enough, since a wait for any of several may be ended from outside the cycle.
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
