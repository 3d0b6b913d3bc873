#pragma once

#include <algorithm>
#include <span>
#include <tuple>

#include "analysis/summary/nodes.h"

namespace furrow::analysis {

// The children of each node: heaviest first, and the same on every run.
class Ranking {
 public:
  Ranking(const std::deque<Node>& nodes, bool tree) {
    ranked_.reserve(nodes.size());
    for (const Node& node : nodes) {
      const uint64_t ns = tree ? node.total_ns() : node.self_ns;
      const uint64_t weight = node.is_instant ? node.durations.count() : ns;
      ranked_.push_back({node.parent, weight, node.name->text, &node});
    }
    std::ranges::sort(ranked_, comes_before);
  }

  // In pre-order, and without recursion: a tree can be 100,000 deep.
  [[nodiscard]] std::vector<const Row*> rows_below(const Node& root) const {
    std::vector<std::span<const Ranked>> pending = {children_of(root)};
    std::vector<const Row*> rows;
    rows.reserve(pending[0].size());
    while (!pending.empty()) {
      std::span<const Ranked>& siblings = pending.back();
      if (siblings.empty()) {
        pending.pop_back();
        continue;
      }
      const Node& node = *siblings.front().node;
      siblings = siblings.subspan(1);
      rows.push_back(&node);
      if (node.has_children) pending.push_back(children_of(node));
    }
    return rows;
  }

 private:
  // What sorting needs, so that it seldom has to follow the pointer.
  struct Ranked {
    const Node* parent;
    uint64_t weight;
    std::string_view text;
    const Node* node;
  };

  static bool comes_before(const Ranked& left, const Ranked& right) {
    if (left.parent != right.parent) return std::less()(left.parent, right.parent);
    if (left.weight != right.weight) return left.weight > right.weight;
    if (const auto order = left.text <=> right.text; order != 0) return order < 0;
    return std::tie(left.node->name->operation->domain, left.node->name->scope) <
           std::tie(right.node->name->operation->domain, right.node->name->scope);
  }

  [[nodiscard]] std::span<const Ranked> children_of(const Node& parent) const {
    return std::ranges::equal_range(ranked_, &parent, std::less(), &Ranked::parent);
  }

  std::vector<Ranked> ranked_;
};

}  // namespace furrow::analysis
