// What a thread was in for a stretch of time, read again from the trace by whoever has its stream.
#pragma once

#include <vector>

#include "analysis/diagnose/account/accounts.h"
#include "analysis/diagnose/account/plan.h"
#include "trace/cluster/rank_group.h"

namespace furrow::analysis {

struct Activities {
  // Each instant is in one of these.
  std::map<NamePair, uint64_t> ranges;        // by the innermost, and the annotation around it
  std::map<const RangeName*, uint64_t> gaps;  // by the range that follows
  uint64_t calls_ns = 0;                      // in MPI

  // The longest of those calls.
  NamePair call;
  trace::Window call_time{0, 0};
  std::vector<uint64_t> call_peers;

  // From samples.
  Profile own;
  Profile held_up;  // of whichever of the rank's threads was held up longest

  uint64_t events = 0;  // that were read for this
};

class ActivityReader {
 public:
  ActivityReader(Plan& plan, cluster::RankGroup& readers)
      : trace_(plan.trace), names_(plan.names), sites_(plan.sites), readers_(readers) {}

  // The first reader asks, any number of times, and then finishes. Meanwhile the others serve.
  std::vector<Activities> ask(const std::vector<Interval>& intervals);
  void finish() { exchange({}); }
  void serve();

 private:
  std::vector<Activities> exchange(std::vector<Interval> intervals);

  const trace::Trace& trace_;
  RangeNames& names_;
  RecentSites& sites_;
  cluster::RankGroup& readers_;
};

}  // namespace furrow::analysis
