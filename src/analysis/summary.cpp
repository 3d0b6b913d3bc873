#include "analysis/summary.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <tuple>
#include <unordered_map>

#include "trace/replay.h"

namespace furrow::analysis {
namespace {

using trace::Ending;
using trace::Event;
using trace::Label;
using trace::Range;
using trace::Thread;

struct Node : Row {
  const Node* parent = nullptr;
  Node* first_child = nullptr;
  Node* next_sibling = nullptr;
};

struct Storage {
  std::deque<Name> names;
  std::deque<Node> nodes;
};

struct Roots {
  const Thread* thread;
  Node ranges{};
  Node marks{};
};

struct PairHash {
  template <typename First, typename Second>
  size_t operator()(const std::pair<First, Second>& pair) const {
    return std::hash<First>()(pair.first) * 0x9e3779b97f4a7c15 + std::hash<Second>()(pair.second);
  }
};

// Heaviest first, and the same on every run.
template <typename Weight>
std::vector<const Node*> children_by(const Node& parent, Weight weight) {
  std::vector<const Node*> children;
  for (const Node* child = parent.first_child; child != nullptr; child = child->next_sibling) {
    children.push_back(child);
  }
  std::ranges::sort(children, [&](const Node* left, const Node* right) {
    if (weight(*left) != weight(*right)) return weight(*left) > weight(*right);
    return std::tie(left->name->text, left->name->operation->domain) <
           std::tie(right->name->text, right->name->operation->domain);
  });
  return children;
}

class Summarizer {
 public:
  Summarizer(const trace::Trace& trace, const SummaryOptions& options) : tree_(options.tree) {
    summary_.options = options;
    for (const Thread& thread : trace.threads) {
      GroupKey key{};
      if (options.by != Grouping::kNone) key = {thread.process->stream, thread.process->pid, 0};
      if (options.by == Grouping::kThread) std::get<2>(key) = thread.tid;
      Roots& roots = groups_[key];
      roots.thread = options.by == Grouping::kNone ? nullptr : &thread;
      roots_of_thread_.push_back(&roots);
    }
  }

  void next_chunk(const Thread& thread) { root_ = &roots_of_thread_[thread.index]->ranges; }

  void begin(const Thread& /*thread*/, Range& range, const Range* parent) {
    Node* above = tree_ && parent != nullptr ? static_cast<Node*>(parent->memo) : root_;
    range.memo = &node_for(*above, *range.label);
  }

  void end(const Thread& thread, const Range& range, Ending ending, size_t /*depth*/) {
    add(*static_cast<Node*>(range.memo), thread, ending.ns - range.start_ns, range.self_ns,
        ending.unfinished);
  }

  void span(const Thread& thread, const Event& event, Ending ending) {
    const uint64_t ns = ending.ns - event.start_ns;
    add(node_for(roots_of_thread_[thread.index]->ranges, *event.label), thread, ns, ns,
        ending.unfinished);
  }

  void mark(const Thread& thread, const Event& event) {
    node_for(roots_of_thread_[thread.index]->marks, *event.label).durations.add(0);
  }

  Summary finish() && {
    for (Node& node : storage_->nodes) node.durations.settle();
    for (const auto& [key, roots] : groups_) {
      Group group{roots.thread, ranges_in_order(roots.ranges), {}};
      const auto marks =
          children_by(roots.marks, [](const Row& row) { return row.durations.count(); });
      group.marks.assign(marks.begin(), marks.end());
      for (const Row* row : group.ranges) {
        summary_.range_count += row->durations.count();
        group.self_ns += row->self_ns;
      }
      for (const Row* row : group.marks) summary_.mark_count += row->durations.count();
      group.all_ranges = group.ranges.size();
      group.all_marks = group.marks.size();
      group.ranges.resize(std::min(group.all_ranges, summary_.options.top));
      group.marks.resize(std::min(group.all_marks, summary_.options.top));
      if (group.all_ranges + group.all_marks != 0) summary_.groups.push_back(std::move(group));
    }
    summary_.storage = std::move(storage_);
    return std::move(summary_);
  }

 private:
  using GroupKey = std::tuple<size_t, uint32_t, uint32_t>;  // stream, pid, tid

  void add(Node& node, const Thread& thread, uint64_t ns, uint64_t self_ns, bool unfinished) {
    node.self_ns += self_ns;
    node.durations.add(ns);
    if (unfinished) note_unfinished(node, thread, ns);
  }

  [[gnu::noinline]] void note_unfinished(Node& node, const Thread& thread, uint64_t ns) {
    constexpr size_t kMostListed = 1000;
    constexpr size_t kMostPerThread = 8;
    ++node.unfinished;
    ++summary_.unfinished_count;
    if (summary_.unfinished.size() < kMostListed && ++unfinished_of_[&thread] <= kMostPerThread) {
      summary_.unfinished.push_back({&thread, node.name, ns});
    }
  }

  Node& node_for(Node& parent, const Label& label) {
    // A label's last node is nearly always its next one too.
    auto* last = static_cast<Node*>(label.memo);
    if (last != nullptr && last->parent == &parent) [[likely]] {
      return *last;
    }
    return find_node(parent, label);
  }

  [[gnu::noinline]] Node& find_node(Node& parent, const Label& label) {
    const Name& name =
        label.memo == nullptr ? find_name(label) : *static_cast<Node*>(label.memo)->name;
    Node*& node = nodes_[{&parent, &name}];
    if (node == nullptr) {
      node = &storage_->nodes.emplace_back();
      node->name = &name;
      node->parent = &parent;
      node->depth = parent.name == nullptr ? 0 : parent.depth + 1;
      node->next_sibling = std::exchange(parent.first_child, node);
    }
    label.memo = node;
    return *node;
  }

  Name& find_name(const Label& label) {
    if (const auto found = names_.find({label.operation->domain, label.name});
        found != names_.end()) {
      return *found->second;
    }
    Name& name = storage_->names.emplace_back(Name{label.operation, label.name});
    names_[{name.operation->domain, name.text}] = &name;
    return name;
  }

  // Without recursion: a tree can be 100,000 deep.
  [[nodiscard]] std::vector<const Row*> ranges_in_order(const Node& root) const {
    const auto weight = [this](const Row& row) {
      return tree_ ? row.durations.total() : row.self_ns;
    };
    std::vector<const Row*> rows;
    std::vector<const Node*> pending = {&root};
    while (!pending.empty()) {
      const Node* node = pending.back();
      pending.pop_back();
      if (node != &root) rows.push_back(node);
      const auto children = children_by(*node, weight);
      pending.insert(pending.end(), children.rbegin(), children.rend());
    }
    return rows;
  }

  bool tree_;
  Node* root_ = nullptr;
  Summary summary_;
  std::shared_ptr<Storage> storage_ = std::make_shared<Storage>();
  std::map<GroupKey, Roots> groups_;
  std::vector<Roots*> roots_of_thread_;
  std::unordered_map<std::pair<std::string_view, std::string_view>, Name*, PairHash> names_;
  std::unordered_map<std::pair<const Node*, const Name*>, Node*, PairHash> nodes_;
  std::unordered_map<const Thread*, size_t> unfinished_of_;
};

}  // namespace

Summary summarize(trace::Trace& trace, const SummaryOptions& options, trace::Progress progress) {
  Summarizer summarizer(trace, options);
  trace::replay(trace, summarizer, std::move(progress));
  return std::move(summarizer).finish();
}

}  // namespace furrow::analysis
