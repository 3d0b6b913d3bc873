// What a thread was in for a stretch of time, read again from the trace by whoever has its stream.
#pragma once

#include <vector>

#include "analysis/ledger/ledger.h"
#include "cluster/team.h"

namespace furrow::analysis {

struct Activities {
  // Each instant is in one of these.
  std::map<PlacePair, uint64_t> ranges;   // by the innermost, and the annotation around it
  std::map<const Place*, uint64_t> gaps;  // by the range that follows
  uint64_t calls_ns = 0;                  // in MPI

  // The longest of those calls.
  PlacePair call;
  trace::Window call_time{0, 0};
  std::vector<uint64_t> call_peers;

  uint64_t events = 0;  // that were read for this
};

class ActivityReader {
 public:
  ActivityReader(const trace::Trace& trace, Places& places, cluster::Team& team)
      : trace_(trace), places_(places), team_(team) {}

  // The team's first rank asks, any number of times, and then finishes. Meanwhile the others serve.
  std::vector<Activities> ask(const std::vector<Moment>& stretches);
  void finish() { exchange({}); }
  void serve();

 private:
  std::vector<Activities> exchange(std::vector<Moment> stretches);

  const trace::Trace& trace_;
  Places& places_;
  cluster::Team& team_;
};

}  // namespace furrow::analysis
