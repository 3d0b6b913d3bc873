// A summary of a part of a trace, before its rows are ranked. However consecutive parts are merged,
// as long as they stay in order, the result is the same to the bit.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/serialize.h"
#include "analysis/summary/nodes.h"
#include "analysis/summary/ranks.h"

namespace furrow::analysis {

// What a grouping does not tell apart is left at its default.
struct GroupKey {
  // By thread, process or rank.
  static GroupKey of(const trace::Thread& thread, Grouping by) {
    const trace::Process& process = *thread.process;
    if (by == Grouping::kRank) return {process.rank.number};
    return {process.rank.number, process.stream, process.pid,
            by == Grouping::kThread ? thread.tid : 0};
  }

  uint32_t rank = 0;
  size_t stream = 0;
  uint32_t pid = 0;
  uint32_t tid = 0;
  std::string title{};

  auto operator<=>(const GroupKey&) const = default;
};

FURROW_SERIALIZE(GroupKey, rank, stream, pid, tid, title)

struct Roots {
  const trace::Thread* thread = nullptr;
  Node ranges{};
  Node marks = Node::root_of_instants();
  Node counters = Node::root_of_instants();
};

inline constexpr std::array kRoots = {&Roots::ranges, &Roots::marks, &Roots::counters};

struct PartialSummary {
  // All the times in `later` are that rank's, if one is given.
  void merge(PartialSummary later, Rank rank = {});
  void list_unfinished(const UnfinishedRange& range);

  // All readers call this. The first ends with all their parts merged, and the rest with nothing.
  void reduce_over(cluster::RankGroup& readers, const trace::Trace& trace);

  std::shared_ptr<Nodes> nodes = std::make_shared<Nodes>();
  std::map<GroupKey, Roots> groups;
  RankTimes rank_times;
  uint64_t unfinished_count = 0;
  std::vector<UnfinishedRange> unfinished;
  std::unordered_map<const trace::Thread*, size_t> listed_of;
};

Details& details_of(Row& row);

}  // namespace furrow::analysis
