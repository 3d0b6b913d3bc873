#include "analysis/summary/partial_summary.h"

#include "analysis/serialize.h"

namespace furrow::analysis {

FURROW_SERIALIZE(Details::Tag, key, values, has_more)
FURROW_SERIALIZE(Details::Values, count, min, max, sum, last, last_ns)
FURROW_SERIALIZE(RankTimes::Times, total_ns, self_ns)

void serialize(auto& archive, OverRanks& of) { archive(cereal::binary_data(&of, sizeof of)); }
void serialize(auto& archive, Roots& roots) { archive(roots.thread); }

void serialize(auto& archive, Node& node) {
  archive(node.durations, node.self_ns, node.repeated_ns, node.unfinished, node.threads,
          node.details, node.over_ranks, node.is_beside_work);
}

namespace {

template <typename Value>
Value load_one(cereal::BinaryInputArchive& archive) {
  Value value{};
  archive(value);
  return value;
}

void save_name(cereal::BinaryOutputArchive& archive, const Name& name) {
  archive(written_once(name.operation), written_once(name.place), name.text,
          std::string(name.scope));
}

const Name& load_name(cereal::BinaryInputArchive& archive, Nodes& nodes) {
  const auto operation = load_one<std::shared_ptr<trace::OperationInfo>>(archive);
  const auto place = load_one<std::shared_ptr<trace::Place>>(archive);
  return nodes.adopt({operation.get(), load_one<std::string>(archive),
                      load_one<std::string>(archive), place.get()});
}

void merge_rows(PartialSummary& partial, PartialSummary& later) {
  for (auto& [key, theirs] : later.groups) {
    Roots& ours = partial.groups[key];
    ours.thread = theirs.thread;
    for (const auto root : kRoots) (theirs.*root).merged = &(ours.*root);
  }
  later.nodes->stop_adding();
  for (Node& theirs : later.nodes->all()) {  // parents come first
    Node& ours =
        partial.nodes->child_of(*theirs.parent->merged, partial.nodes->adopt(*theirs.name));
    theirs.merged = &ours;
    ours.durations.merge(theirs.durations);
    ours.self_ns += theirs.self_ns;
    ours.repeated_ns += theirs.repeated_ns;
    // Another reader sends only the number, since all its processes are its own.
    ours.threads += theirs.seen_on.empty() ? theirs.threads : ours.seen_on.merge(theirs.seen_on);
    ours.unfinished += theirs.unfinished;
    ours.is_beside_work |= theirs.is_beside_work;
    if (theirs.details) details_of(ours).merge(*theirs.details);
    if (theirs.over_ranks) merge_over_ranks(ours, *theirs.over_ranks);
  }
}

}  // namespace

// Rows point to each other, so they go by number: the groups' roots first, and then the nodes.
void save(cereal::BinaryOutputArchive& archive, const PartialSummary& partial) {
  archive(partial.groups, partial.unfinished_count, partial.nodes->all().size());
  std::unordered_map<const Row*, size_t> numbers;
  for (const auto& [key, roots] : partial.groups) {
    for (const auto root : kRoots) numbers.emplace(&(roots.*root), numbers.size());
  }
  size_t count = numbers.size();
  for (const Node& node : partial.nodes->all()) {
    archive(numbers.at(node.parent));
    save_name(archive, *node.name);
    archive(node);
    // Most of a million rows need no entry, which would take longer than writing them.
    if (node.has_children || !partial.rank_times.held().empty()) numbers.emplace(&node, count);
    ++count;
  }
  archive(partial.rank_times.held().size());
  for (const auto& [rank, rows] : partial.rank_times.held()) {
    archive(rank, rows.size());
    for (const auto& [row, times] : rows) archive(numbers.at(row), times);
  }
  archive(partial.unfinished.size());
  for (const UnfinishedRange& range : partial.unfinished) {
    archive(range.thread, range.duration_ns);
    save_name(archive, *range.name);
  }
}

void load(cereal::BinaryInputArchive& archive, PartialSummary& partial) {
  const auto number = [&archive] { return load_one<size_t>(archive); };
  archive(partial.groups, partial.unfinished_count);
  std::vector<Node*> rows;
  for (auto& [key, roots] : partial.groups) {
    for (const auto root : kRoots) rows.push_back(&(roots.*root));
  }
  for (size_t left = number(); left > 0; --left) {
    Node& parent = *rows.at(number());
    archive(
        *rows.emplace_back(&partial.nodes->child_of(parent, load_name(archive, *partial.nodes))));
  }
  for (size_t ranks = number(); ranks > 0; --ranks) {
    const auto rank = load_one<uint32_t>(archive);
    for (size_t left = number(); left > 0; --left) {
      Row& row = *rows.at(number());
      partial.rank_times.add(rank, row, load_one<RankTimes::Times>(archive));
    }
  }
  partial.unfinished.resize(number());
  for (UnfinishedRange& range : partial.unfinished) {
    archive(range.thread, range.duration_ns);
    range.name = &load_name(archive, *partial.nodes);
  }
}

void PartialSummary::reduce_over(cluster::RankGroup& readers, const trace::Trace& trace) {
  reduce(readers, trace, nullptr, *this, [this](PartialSummary later) { merge(std::move(later)); });
}

Details& details_of(Row& row) {
  if (!row.details) row.details = std::make_unique<Details>();
  return *row.details;
}

void PartialSummary::merge(PartialSummary later, Rank rank) {
  const bool is_first = groups.empty();
  if (is_first) {
    nodes = later.nodes;
    groups = std::move(later.groups);
  } else {
    merge_rows(*this, later);
  }

  const auto merged_row = [is_first](Row& row) -> Row& {
    return is_first ? row : *static_cast<Node&>(row).merged;
  };
  if (rank.is_known()) {
    for (Node& node : later.nodes->all()) {
      if (node.is_instant) continue;
      const uint64_t total_ns = node.durations.total_so_far() - node.repeated_ns;
      rank_times.add(rank.number, merged_row(node), {total_ns, node.self_ns});
    }
  }
  for (const auto& [number, rows] : later.rank_times.held()) {
    for (const auto& [row, times] : rows) rank_times.add(number, merged_row(*row), times);
  }

  unfinished_count += later.unfinished_count;
  for (const auto& [thread, name, ns] : later.unfinished) {
    list_unfinished({thread, &nodes->adopt(*name), ns});
  }
}

void PartialSummary::list_unfinished(const UnfinishedRange& range) {
  constexpr size_t kMostListed = 1000;
  constexpr size_t kMostPerThread = 8;
  if (unfinished.size() < kMostListed && ++listed_of[range.thread] <= kMostPerThread) {
    unfinished.push_back(range);
  }
}

}  // namespace furrow::analysis
