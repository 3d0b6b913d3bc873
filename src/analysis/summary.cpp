#include "analysis/summary.h"

#include <algorithm>
#include <map>
#include <span>
#include <tuple>
#include <unordered_map>

#include "analysis/summary_nodes.h"

namespace furrow::analysis {
namespace {

using trace::Ending;
using trace::Event;
using trace::Label;
using trace::Range;
using trace::Thread;

struct Roots {
  const Thread* thread = nullptr;
  Node ranges{};
  Node marks = Node::root_of_instants();
  Node counters = Node::root_of_instants();
};

Details& details_of(Row& row) {
  if (!row.details) row.details = std::make_unique<Details>();
  return *row.details;
}

// The children of each node: heaviest first, and the same on every run.
class Ranking {
 public:
  Ranking(const std::deque<Node>& nodes, bool tree) {
    ranked_.reserve(nodes.size());
    for (const Node& node : nodes) {
      const uint64_t ns = tree ? node.durations.total() : node.self_ns;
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
    later.nodes_->stop_adding();
    for (Node& theirs : later.nodes_->all()) {  // parents come first
      Node& ours = nodes_->child_of(*theirs.parent->merged, nodes_->adopt(*theirs.name));
      theirs.merged = &ours;
      ours.durations.merge(theirs.durations);
      ours.self_ns += theirs.self_ns;
      ours.unfinished += theirs.unfinished;
      if (theirs.details) details_of(ours).merge(*theirs.details);
    }
    summary_.unfinished_count += later.summary_.unfinished_count;
    for (const auto& [thread, name, ns] : later.summary_.unfinished) {
      list_unfinished({thread, &nodes_->adopt(*name), ns});
    }
  }

  Summary finish() && {
    nodes_->stop_adding();
    for (Node& node : nodes_->all()) node.durations.settle();
    const Ranking ranking(nodes_->all(), tree_);
    for (const auto& [key, roots] : groups_) {
      std::vector<const Row*> ranges = ranking.rows_below(roots.ranges);
      uint64_t self_ns = 0;
      for (const Row* row : ranges) self_ns += row->self_ns;
      Group group{roots.thread, table_of(std::move(ranges), summary_.range_count),
                  table_of(ranking.rows_below(roots.marks), summary_.mark_count),
                  table_of(ranking.rows_below(roots.counters), summary_.counter_value_count),
                  self_ns};
      if (group.ranges.all_rows + group.marks.all_rows + group.counters.all_rows != 0) {
        summary_.groups.push_back(std::move(group));
      }
    }
    summary_.storage = std::move(nodes_);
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
    const Name& name =
        label.memo == nullptr ? nodes_->name_of(label) : *static_cast<Node*>(label.memo)->name;
    Node& node = nodes_->child_of(parent, name);
    if (label.tags.size() > (name.scope.empty() ? 0 : 1)) details_of(node).add_tags(label);
    label.memo = &node;
    return node;
  }

  bool tree_;
  uint64_t from_ns_;
  const Thread* thread_ = nullptr;
  Roots* roots_ = nullptr;
  Summary summary_;
  std::shared_ptr<Nodes> nodes_ = std::make_shared<Nodes>();
  std::map<GroupKey, Roots> groups_;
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
