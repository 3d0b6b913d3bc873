#include "analysis/diagnose/deadlock/wait_graph.h"

#include <algorithm>

namespace furrow::analysis::deadlock {

WaitGraph::Node WaitGraph::add(Needs needs, std::vector<Node> targets) {
  nodes_.push_back({needs, std::move(targets)});
  return nodes_.size() - 1;
}

void WaitGraph::set(Node node, Needs needs, std::vector<Node> targets) {
  nodes_[node] = {needs, std::move(targets)};
}

void WaitGraph::solve() {
  std::vector<std::vector<Node>> waiters(nodes_.size());
  std::vector<size_t> unmet(nodes_.size());
  std::vector<Node> released;
  for (Node node = 0; node < nodes_.size(); ++node) {
    const Entry& entry = nodes_[node];
    for (const Node target : entry.targets) waiters[target].push_back(node);
    unmet[node] = entry.needs == Needs::kAll ? entry.targets.size() : 1;
    if (unmet[node] == 0) released.push_back(node);
  }
  while (!released.empty()) {
    const Node node = released.back();
    released.pop_back();
    nodes_[node].is_released = true;
    for (const Node waiter : waiters[node]) {
      if (unmet[waiter] == 0) continue;
      if (--unmet[waiter] == 0) released.push_back(waiter);
    }
  }
}

std::vector<bool> WaitGraph::reach(std::vector<Node> from) const {
  std::vector<bool> is_reached(nodes_.size());
  while (!from.empty()) {
    const Node node = from.back();
    from.pop_back();
    if (is_reached[node]) continue;
    is_reached[node] = true;
    from.insert(from.end(), nodes_[node].targets.begin(), nodes_[node].targets.end());
  }
  return is_reached;
}

std::vector<WaitGraph::Node> WaitGraph::cycle_from(Node node) const {
  std::vector<bool> is_seen(nodes_.size());
  std::vector<Node> path;
  while (!is_seen[node]) {
    is_seen[node] = true;
    path.push_back(node);
    // A new node if there is one, or a wait for any rank would be told as a wait for itself.
    const std::vector<Node>& targets = nodes_[node].targets;
    auto next = std::ranges::find_if(
        targets, [&](Node target) { return is_deadlocked(target) && !is_seen[target]; });
    if (next == targets.end())
      next = std::ranges::find_if(targets, [this](Node target) { return is_deadlocked(target); });
    if (next == targets.end()) return {};
    node = *next;
  }
  return {std::ranges::find(path, node), path.end()};
}

}  // namespace furrow::analysis::deadlock
