#include "analysis/summary/summary.h"

#include <algorithm>
#include <unordered_set>

#include "analysis/device_work.h"
#include "analysis/reading.h"
#include "analysis/summary/overlaps.h"
#include "analysis/summary/partial_summary.h"
#include "analysis/summary/ranking.h"
#include "trace/cluster/shared_trace.h"

namespace furrow::analysis {
namespace {

using trace::Ending;
using trace::Event;
using trace::Label;
using trace::Range;
using trace::Thread;

class Summarizer {
 public:
  Summarizer(const SummaryOptions& options, const trace::Share& share)
      : tree_(options.tree), by_(options.by), from_ns_(share.window.from_ns), share_(share) {}

  void next_chunk(const Thread& thread) {
    switch_open_counts(thread);
    thread_ = &thread;
    roots_ = &roots_of(thread);
  }

  void begin(const Thread& /*thread*/, Range& range, const Range* parent) {
    Node* above = tree_ && parent != nullptr ? static_cast<Node*>(parent->memo) : &roots_->ranges;
    Node& node = node_for(*above, range);
    ++node.open;
    range.memo = &node;
  }

  void end(const Thread& thread, const Range& range, Ending ending, size_t /*depth*/) {
    Node& node = *static_cast<Node*>(range.memo);
    const uint64_t ns = ending.ns - range.start_ns;
    if (--node.open != 0) [[unlikely]]
      node.repeated_ns += ns;
    add(node, thread, ns, range.self_ns, ending.unfinished);
  }

  void suspend(const Thread& /*thread*/, const Range& range) {
    static_cast<Node*>(range.memo)->self_ns += range.self_ns;
  }

  void span(const Thread& thread, const Event& event, Ending ending) {
    const uint64_t ns = ending.ns - event.start_ns;
    Roots& roots = &thread == thread_ ? *roots_ : roots_of(thread);
    Node& node = node_for(roots.ranges, event);
    node.threads += node.seen_on.add(thread);
    extents_[&thread][node.name].widen({event.start_ns, ending.ns});
    add(node, thread, ns, ns, ending.unfinished);
  }

  void mark(const Thread& /*thread*/, const Event& event) {
    node_for(roots_->marks, event).durations.add(0);
  }

  void counter(const Thread& /*thread*/, const Event& event) {
    node_for(roots_->counters, event).durations.add(0);
  }

  PartialSummary take_partial(const trace::Trace& trace, Overlaps& overlaps) {
    for (const auto& [node, thread] : functions_) node->is_beside_work |= working_.contains(thread);
    overlaps.note(share_, extents_, *partial_.nodes);
    if (share_.is_last) {
      overlaps.take_out(trace, *share_.process, tree_,
                        std::bind_front(&Summarizer::outermost_row, this));
    }
    return std::move(partial_);
  }

  [[nodiscard]] const trace::Share& share() const { return share_; }

 private:
  // Threads take turns by the chunk, and a node counts the open ranges of one thread at a time.
  void switch_open_counts(const Thread& next) {
    for (Node* node : in_chunk_) {
      node->is_in_chunk = false;
      if (node->open != 0) left_open_[thread_].emplace_back(node, std::exchange(node->open, 0));
    }
    in_chunk_.clear();
    const auto left = left_open_.extract(&next);
    if (!left) return;
    for (const auto& [node, open] : left.mapped()) {
      list_in_chunk(*node, next);
      node->open = open;
    }
  }

  void list_in_chunk(Node& node, const Thread& thread) {
    node.is_in_chunk = node.has_nested = true;
    const uint32_t is_new = node.seen_on.add(thread);
    node.threads += is_new;
    in_chunk_.push_back(&node);
    if (is_new == 0) return;
    if (node.name->operation->role == Role::kFunction) {
      functions_.emplace_back(&node, &thread);
    } else {
      working_.insert(&thread);
    }
  }

  Row* outermost_row(const Thread& thread, const Label& label) {
    const bool is_of_work = is_of_device_work(by_);
    if (is_of_work && !is_device_queue(thread)) return nullptr;
    Node& root = is_of_work ? root_of_work(label) : roots_of(thread).ranges;
    return &partial_.nodes->child_of(root, partial_.nodes->name_of(label));
  }

  Roots& roots_of(const Thread& thread) {
    if (by_ == Grouping::kNone || is_of_device_work(by_)) return partial_.groups[{}];
    Roots& roots = partial_.groups[GroupKey::of(thread, by_)];
    // After an exec, the later program names the group.
    if (roots.thread == nullptr || roots.thread->index < thread.index) roots.thread = &thread;
    return roots;
  }

  // Flattened, or the compiler may run out of budget and leave a call for each range.
  [[gnu::flatten, gnu::always_inline]] void add(Node& node, const Thread& thread, uint64_t ns,
                                                uint64_t self_ns, bool unfinished) {
    node.self_ns += self_ns;
    node.durations.add(ns);
    if (unfinished) note_unfinished(node, thread, ns);
  }

  [[gnu::noinline]] void note_unfinished(Node& node, const Thread& thread, uint64_t ns) {
    ++node.unfinished;
    ++partial_.unfinished_count;
    partial_.list_unfinished({&thread, node.name, ns});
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
    const bool is_of_work = is_of_device_work(by_);
    const auto* last = static_cast<Node*>(label.memo);
    if (is_of_work && last != nullptr) return *static_cast<Node*>(label.memo);
    const Name& name = last == nullptr ? partial_.nodes->name_of(label) : *last->name;
    Node& node = partial_.nodes->child_of(is_of_work ? root_of_work(label) : parent, name);
    if (label.tags.size() > (name.scope.empty() ? 0 : 1)) {
      details_of(node).add_tags(label, is_of_work ? key_of(by_) : "");
    }
    if (label.shape == Shape::kRange && !node.is_in_chunk) list_in_chunk(node, *thread_);
    label.memo = &node;
    return node;
  }

  Node& root_of_work(const Label& label) {
    const std::string_view title =
        by_ == Grouping::kKind ? kind_of_work(label) : label.tag(key_of(by_));
    Roots& roots = partial_.groups[{.title = std::string(title)}];
    if (label.shape == Shape::kMark) return roots.marks;
    return label.shape == Shape::kCounter ? roots.counters : roots.ranges;
  }

  bool tree_;
  Grouping by_;
  uint64_t from_ns_;
  const trace::Share& share_;
  const Thread* thread_ = nullptr;
  Roots* roots_ = nullptr;
  PartialSummary partial_;
  std::vector<Node*> in_chunk_;
  std::unordered_map<const Thread*, std::vector<std::pair<Node*, uint32_t>>> left_open_;
  Extents extents_;
  std::vector<std::pair<Node*, const Thread*>> functions_;
  std::unordered_set<const Thread*> working_;  // those with other ranges than functions
};

Table table_of(std::vector<const Row*> rows, size_t top) {
  Table table{{}, rows.size(), sum_of(rows, [](const Row* row) { return row->durations.count(); })};
  rows.resize(std::min(rows.size(), top));
  table.rows = std::move(rows);
  return table;
}

Summary summary_of(const trace::Trace& trace, PartialSummary partial,
                   const SummaryOptions& options) {
  partial.nodes->stop_adding();
  partial.rank_times.settle_all();
  for (Node& node : partial.nodes->all()) node.durations.settle();
  const Ranking ranking(partial.nodes->all(), options.tree);

  Summary summary;
  summary.options = options;
  summary.run_ns = trace.period().length();
  for (const auto& [key, roots] : partial.groups) {
    std::vector<const Row*> ranges = ranking.rows_below(roots.ranges);
    const uint64_t self_ns = sum_of(ranges, &Row::self_ns);
    std::vector<Part> parts = options.parts ? parts_of(ranges) : std::vector<Part>();
    Group group{roots.thread,
                key.title,
                table_of(std::move(ranges), options.top),
                table_of(ranking.rows_below(roots.marks), options.top),
                table_of(ranking.rows_below(roots.counters), options.top),
                self_ns,
                std::move(parts)};
    summary.range_count += group.ranges.events;
    summary.mark_count += group.marks.events;
    summary.counter_value_count += group.counters.events;
    if (group.ranges.all_rows + group.marks.all_rows + group.counters.all_rows != 0) {
      summary.groups.push_back(std::move(group));
    }
  }
  if (is_of_device_work(options.by)) {
    std::ranges::stable_sort(summary.groups, std::greater(), &Group::self_ns);
  }
  summary.unfinished_count = partial.unfinished_count;
  summary.unfinished = std::move(partial.unfinished);
  summary.storage = std::move(partial.nodes);
  return summary;
}

// `finish` gets the partial summary of all that this process reads.
trace::Pass partial_pass(const trace::Trace& trace, const SummaryOptions& options,
                         std::function<void(PartialSummary)> finish) {
  const auto whole = std::make_shared<PartialSummary>();
  whole->rank_times = RankTimes(trace);
  trace::Pass pass = trace::make_pass<Summarizer>(
      [options](const trace::Share& share) { return Summarizer(options, share); },
      [&trace, whole, overlaps = std::make_shared<Overlaps>(), by = options.by](Summarizer& part) {
        const trace::Process& process = *part.share().process;
        whole->merge(part.take_partial(trace, *overlaps),
                     by == Grouping::kNone ? process.rank : Rank{});
        if (part.share().is_last) whole->rank_times.settle_through(process.index);
      },
      [whole, finish = std::move(finish)] { finish(std::move(*whole)); });
  if (is_of_device_work(options.by)) pass.wants = is_device_queue;
  return pass;
}

}  // namespace

double Summary::share_of(const Row& row) const {
  const double most_ns = static_cast<double>(run_ns) * row.threads;
  return most_ns == 0 ? 0 : static_cast<double>(row.total_ns()) / most_ns;
}

trace::Pass summary_pass(const trace::Trace& trace, const SummaryOptions& options,
                         Summary& result) {
  return partial_pass(trace, options, [&trace, options, &result](PartialSummary partial) {
    result = summary_of(trace, std::move(partial), options);
  });
}

Summary summarize(trace::Trace& trace, const SummaryOptions& options,
                  const trace::Progress& progress) {
  cluster::RankGroup alone;
  return summarize(alone, trace, options, progress);
}

Summary summarize(cluster::RankGroup& readers, trace::Trace& trace, const SummaryOptions& options,
                  const trace::Progress& progress) {
  return std::move(summarize_each(readers, trace, {options}, progress)[0]);
}

std::vector<Summary> summarize_each(cluster::RankGroup& readers, trace::Trace& trace,
                                    const std::vector<SummaryOptions>& options,
                                    const trace::Progress& progress) {
  // A range that outlives its parent would be begun again under another.
  const uint64_t events_per_share = trace.events_per_share;
  if (std::ranges::any_of(options, &SummaryOptions::tree) &&
      std::ranges::any_of(trace.threads, &Thread::has_crossing))
    trace.events_per_share = ~uint64_t{0};
  std::deque<PartialSummary> partials;
  const auto keep = [&](PartialSummary own) { partials.push_back(std::move(own)); };
  const auto pass_for = [&](const SummaryOptions& each) { return partial_pass(trace, each, keep); };
  trace::run_passes(trace, list_of<trace::Pass>(options, pass_for), progress);
  trace.events_per_share = events_per_share;

  cluster::pool_faults(readers, trace);
  std::vector<Summary> summaries;
  summaries.reserve(options.size());
  for (PartialSummary& partial : partials) {
    partial.reduce_over(readers, trace);
    summaries.push_back(summary_of(trace, std::move(partial), options[summaries.size()]));
  }
  return summaries;
}

}  // namespace furrow::analysis
