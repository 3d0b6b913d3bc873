#include "analysis/summary.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <tuple>
#include <unordered_map>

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
  Node* merged = nullptr;  // its twin in the whole trace's summary
};

struct Storage {
  std::deque<Name> names;
  std::deque<Node> nodes;
};

struct Roots {
  const Thread* thread = nullptr;
  Node ranges{};
  Node marks{};
  Node counters{};
};

struct NameKey {
  std::string_view domain;
  std::string_view text;
  std::string_view scope;

  bool operator==(const NameKey&) const = default;
};

struct KeyHash {
  template <typename First, typename Second>
  size_t operator()(const std::pair<First, Second>& pair) const {
    return std::hash<First>()(pair.first) * 0x9e3779b97f4a7c15 + std::hash<Second>()(pair.second);
  }
  size_t operator()(const NameKey& key) const { return (*this)(std::pair(key.text, key.scope)); }
};

Details& details_of(Row& row) {
  if (!row.details) row.details = std::make_unique<Details>();
  return *row.details;
}

// Heaviest first, and the same on every run.
template <typename Weight>
std::vector<const Node*> children_by(const Node& parent, Weight weight) {
  std::vector<const Node*> children;
  for (const Node* child = parent.first_child; child != nullptr; child = child->next_sibling) {
    children.push_back(child);
  }
  std::ranges::sort(children, [&](const Node* left, const Node* right) {
    if (weight(*left) != weight(*right)) return weight(*left) > weight(*right);
    return std::tie(left->name->text, left->name->operation->domain, left->name->scope) <
           std::tie(right->name->text, right->name->operation->domain, right->name->scope);
  });
  return children;
}

class Summarizer {
 public:
  Summarizer(const SummaryOptions& options, uint64_t from_ns)
      : tree_(options.tree), from_ns_(from_ns) {
    summary_.options = options;
  }

  void next_chunk(const Thread& thread) {
    thread_ = &thread;
    roots_ = &roots_of(thread);
  }

  void begin(const Thread& /*thread*/, Range& range, const Range* parent) {
    Node* above = tree_ && parent != nullptr ? static_cast<Node*>(parent->memo) : &roots_->ranges;
    range.memo = &node_for(*above, range);
  }

  void end(const Thread& thread, const Range& range, Ending ending, size_t /*depth*/) {
    add(*static_cast<Node*>(range.memo), thread, ending.ns - range.start_ns, range.self_ns,
        ending.unfinished);
  }

  void suspend(const Thread& /*thread*/, const Range& range) {
    static_cast<Node*>(range.memo)->self_ns += range.self_ns;
  }

  void span(const Thread& thread, const Event& event, Ending ending) {
    const uint64_t ns = ending.ns - event.start_ns;
    Roots& roots = &thread == thread_ ? *roots_ : roots_of(thread);
    add(node_for(roots.ranges, event), thread, ns, ns, ending.unfinished);
  }

  void mark(const Thread& /*thread*/, const Event& event) {
    node_for(roots_->marks, event).durations.add(0);
  }

  void counter(const Thread& /*thread*/, const Event& event) {
    node_for(roots_->counters, event).durations.add(0);
  }

  void merge(Summarizer& later) {
    if (groups_.empty()) {
      *this = std::move(later);
      return;
    }
    for (auto& [key, theirs] : later.groups_) {
      Roots& ours = groups_[key];
      ours.thread = theirs.thread;
      for (const auto root : {&Roots::ranges, &Roots::marks, &Roots::counters}) {
        (theirs.*root).merged = &(ours.*root);
      }
    }
    for (Node& theirs : later.storage_->nodes) {  // parents come first
      const Name& name = *theirs.name;
      Node& ours =
          child_of(*theirs.parent->merged, find_name(name.operation, name.text, name.scope));
      theirs.merged = &ours;
      ours.durations.merge(theirs.durations);
      ours.self_ns += theirs.self_ns;
      ours.unfinished += theirs.unfinished;
      if (theirs.details) details_of(ours).merge(*theirs.details);
    }
    summary_.unfinished_count += later.summary_.unfinished_count;
    for (const auto& [thread, name, ns] : later.summary_.unfinished) {
      list_unfinished({thread, &find_name(name->operation, name->text, name->scope), ns});
    }
  }

  Summary finish() && {
    for (Node& node : storage_->nodes) node.durations.settle();
    for (const auto& [key, roots] : groups_) {
      std::vector<const Row*> ranges = ranges_in_order(roots.ranges);
      uint64_t self_ns = 0;
      for (const Row* row : ranges) self_ns += row->self_ns;
      Group group{roots.thread, table_of(std::move(ranges), summary_.range_count),
                  table_of(by_count(roots.marks), summary_.mark_count),
                  table_of(by_count(roots.counters), summary_.counter_value_count), self_ns};
      if (group.ranges.all_rows + group.marks.all_rows + group.counters.all_rows != 0) {
        summary_.groups.push_back(std::move(group));
      }
    }
    summary_.storage = std::move(storage_);
    return std::move(summary_);
  }

 private:
  using GroupKey = std::tuple<size_t, uint32_t, uint32_t>;  // stream, pid, tid

  Roots& roots_of(const Thread& thread) {
    const Grouping by = summary_.options.by;
    if (by == Grouping::kNone) return groups_[{}];
    Roots& roots = groups_[{thread.process->stream, thread.process->pid,
                            by == Grouping::kThread ? thread.tid : 0}];
    // After an exec, the later program names the group.
    if (roots.thread == nullptr || roots.thread->index < thread.index) roots.thread = &thread;
    return roots;
  }

  static std::vector<const Row*> by_count(const Node& root) {
    const auto nodes = children_by(root, [](const Row& row) { return row.durations.count(); });
    return {nodes.begin(), nodes.end()};
  }

  [[nodiscard]] Table table_of(std::vector<const Row*> rows, uint64_t& event_count) const {
    for (const Row* row : rows) event_count += row->durations.count();
    const size_t all_rows = rows.size();
    rows.resize(std::min(all_rows, summary_.options.top));
    return {std::move(rows), all_rows};
  }

  void add(Node& node, const Thread& thread, uint64_t ns, uint64_t self_ns, bool unfinished) {
    node.self_ns += self_ns;
    node.durations.add(ns);
    if (unfinished) note_unfinished(node, thread, ns);
  }

  [[gnu::noinline]] void note_unfinished(Node& node, const Thread& thread, uint64_t ns) {
    ++node.unfinished;
    ++summary_.unfinished_count;
    list_unfinished({&thread, node.name, ns});
  }

  void list_unfinished(const UnfinishedRange& range) {
    constexpr size_t kMostListed = 1000;
    constexpr size_t kMostPerThread = 8;
    if (summary_.unfinished.size() < kMostListed &&
        ++unfinished_of_[range.thread] <= kMostPerThread) {
      summary_.unfinished.push_back(range);
    }
  }

  Node& node_for(Node& parent, const Event& event) {
    // A label's last node is nearly always its next one too.
    auto* last = static_cast<Node*>(event.label->memo);
    if (last != nullptr && last->parent == &parent && !event.label->has_value) [[likely]] {
      return *last;
    }
    return node_with_details(parent, event.label, event.args, event.start_ns);
  }

  // Takes the event in parts, which lets the caller keep it in registers.
  [[gnu::noinline]] Node& node_with_details(Node& parent, const Label* label, const uint64_t* args,
                                            uint64_t start_ns) {
    auto* node = static_cast<Node*>(label->memo);
    if (node == nullptr || node->parent != &parent) node = &find_node(parent, *label);
    const bool is_reopened = label->shape == Shape::kRange && start_ns < from_ns_;
    if (label->has_value && !is_reopened) details_of(*node).add_value({label, args, start_ns});
    return *node;
  }

  Node& find_node(Node& parent, const Label& label) {
    const Name& name = label.memo == nullptr ? find_name(label.operation, label.name, label.scope())
                                             : *static_cast<Node*>(label.memo)->name;
    Node& node = child_of(parent, name);
    if (label.tags.size() > (name.scope.empty() ? 0 : 1)) details_of(node).add_tags(label);
    label.memo = &node;
    return node;
  }

  Node& child_of(Node& parent, const Name& name) {
    Node*& node = nodes_[{&parent, &name}];
    if (node == nullptr) {
      node = &storage_->nodes.emplace_back();
      node->name = &name;
      node->parent = &parent;
      node->depth = parent.name == nullptr ? 0 : parent.depth + 1;
      node->next_sibling = std::exchange(parent.first_child, node);
    }
    return *node;
  }

  Name& find_name(const std::shared_ptr<const trace::OperationInfo>& operation,
                  const std::string& text, std::string_view scope) {
    if (const auto found = names_.find({operation->domain, text, scope}); found != names_.end()) {
      return *found->second;
    }
    Name& name = storage_->names.emplace_back(Name{operation, text, std::string(scope)});
    names_[{name.operation->domain, name.text, name.scope}] = &name;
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
  uint64_t from_ns_;
  const Thread* thread_ = nullptr;
  Roots* roots_ = nullptr;
  Summary summary_;
  std::shared_ptr<Storage> storage_ = std::make_shared<Storage>();
  std::map<GroupKey, Roots> groups_;

  std::unordered_map<NameKey, Name*, KeyHash> names_;
  std::unordered_map<std::pair<const Node*, const Name*>, Node*, KeyHash> nodes_;
  std::unordered_map<const Thread*, size_t> unfinished_of_;
};

}  // namespace

trace::Pass summary_pass(const trace::Trace& /*trace*/, const SummaryOptions& options,
                         Summary& result) {
  const auto whole = std::make_shared<Summarizer>(options, 0);
  return trace::make_pass<Summarizer>(
      [options](const trace::Share& share) { return Summarizer(options, share.window.from_ns); },
      [whole](Summarizer& part) { whole->merge(part); },
      [whole, &result] { result = std::move(*whole).finish(); });
}

Summary summarize(trace::Trace& trace, const SummaryOptions& options,
                  const trace::Progress& progress) {
  // A range that outlives its parent would be begun again under another.
  const uint64_t events_per_share = trace.events_per_share;
  if (options.tree && std::ranges::any_of(trace.threads, &Thread::has_crossing))
    trace.events_per_share = ~uint64_t{0};
  Summary summary;
  trace::run_passes(trace, {summary_pass(trace, options, summary)}, progress);
  trace.events_per_share = events_per_share;
  return summary;
}

}  // namespace furrow::analysis
