#include "analysis/summary/ranks.h"

#include <algorithm>
#include <tuple>

namespace furrow::analysis {
namespace {

constexpr size_t kElsewhere = ~size_t{0};

void widen(Spread& spread, const Spread& more) {
  if (std::tie(more.min_ns, more.min_rank) < std::tie(spread.min_ns, spread.min_rank)) {
    spread.min_ns = more.min_ns;
    spread.min_rank = more.min_rank;
  }
  if (std::tie(more.max_ns, spread.max_rank) > std::tie(spread.max_ns, more.max_rank)) {
    spread.max_ns = more.max_ns;
    spread.max_rank = more.max_rank;
  }
  spread.sum_ns += more.sum_ns;
}

}  // namespace

RankTimes::RankTimes(const trace::Trace& trace) {
  for (const trace::Process& process : trace.processes) {
    if (!process.rank.is_known()) continue;
    size_t& last = last_process_[process.rank.number];
    last = std::max(last, trace.is_ours(process) ? process.index : kElsewhere);
  }
}

void RankTimes::add(uint32_t rank, Row& row, Times times) {
  Times& held = held_[rank][&row];
  held.total_ns += times.total_ns;
  held.self_ns += times.self_ns;
}

void RankTimes::settle_through(size_t process) {
  for (auto rank = held_.begin(); rank != held_.end();) {
    rank = last_process_.at(rank->first) <= process ? settle(rank) : std::next(rank);
  }
}

void RankTimes::settle_all() {
  while (!held_.empty()) settle(held_.begin());
}

RankTimes::Held::iterator RankTimes::settle(Held::iterator rank) {
  const auto only = [number = rank->first](uint64_t ns) {
    return Spread{ns, ns, ns, number, number};
  };
  for (const auto& [row, times] : rank->second) {
    merge_over_ranks(*row, {1, only(times.total_ns), only(times.self_ns)});
  }
  return held_.erase(rank);
}

void merge_over_ranks(Row& row, const OverRanks& more) {
  if (!row.over_ranks) {
    row.over_ranks = std::make_unique<OverRanks>(more);
    return;
  }
  row.over_ranks->ranks += more.ranks;
  widen(row.over_ranks->total, more.total);
  widen(row.over_ranks->self, more.self);
}

}  // namespace furrow::analysis
