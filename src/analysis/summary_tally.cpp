#include "analysis/summary_tally.h"

namespace furrow::analysis {
namespace {

void merge_rows(Tally& tally, Tally& later) {
  for (auto& [key, theirs] : later.groups) {
    Roots& ours = tally.groups[key];
    ours.thread = theirs.thread;
    for (const auto root : kRoots) (theirs.*root).merged = &(ours.*root);
  }
  later.nodes->stop_adding();
  for (Node& theirs : later.nodes->all()) {  // parents come first
    Node& ours = tally.nodes->child_of(*theirs.parent->merged, tally.nodes->adopt(*theirs.name));
    theirs.merged = &ours;
    ours.durations.merge(theirs.durations);
    ours.self_ns += theirs.self_ns;
    ours.repeated_ns += theirs.repeated_ns;
    // Another reader sends only the number, since all its processes are its own.
    ours.threads += theirs.seen_on.empty() ? theirs.threads : ours.seen_on.merge(theirs.seen_on);
    ours.unfinished += theirs.unfinished;
    if (theirs.details) details_of(ours).merge(*theirs.details);
    if (theirs.over_ranks) merge_over_ranks(ours, *theirs.over_ranks);
  }
}

}  // namespace

Details& details_of(Row& row) {
  if (!row.details) row.details = std::make_unique<Details>();
  return *row.details;
}

void Tally::merge(Tally later, Rank rank) {
  const bool is_first = groups.empty();
  if (is_first) {
    nodes = later.nodes;
    groups = std::move(later.groups);
  } else {
    merge_rows(*this, later);
  }

  const auto twin_of = [is_first](Row& row) -> Row& {
    return is_first ? row : *static_cast<Node&>(row).merged;
  };
  if (rank.is_known()) {
    for (Node& node : later.nodes->all()) {
      if (node.is_instant) continue;
      const uint64_t total_ns = node.durations.total_so_far() - node.repeated_ns;
      rank_times.add(rank.number, twin_of(node), {total_ns, node.self_ns});
    }
  }
  for (const auto& [number, rows] : later.rank_times.held()) {
    for (const auto& [row, times] : rows) rank_times.add(number, twin_of(*row), times);
  }

  unfinished_count += later.unfinished_count;
  for (const auto& [thread, name, ns] : later.unfinished) {
    list_unfinished({thread, &nodes->adopt(*name), ns});
  }
}

void Tally::list_unfinished(const UnfinishedRange& range) {
  constexpr size_t kMostListed = 1000;
  constexpr size_t kMostPerThread = 8;
  if (unfinished.size() < kMostListed && ++listed_of[range.thread] <= kMostPerThread) {
    unfinished.push_back(range);
  }
}

}  // namespace furrow::analysis
