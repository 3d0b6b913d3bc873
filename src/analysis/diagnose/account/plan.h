#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "analysis/diagnose/ranks/job_index.h"
#include "analysis/diagnose/samples/sites.h"
#include "analysis/range_name.h"
#include "trace/read/trace.h"

namespace furrow::analysis {

// What is decided from the trace's index before any events are read, for the analyzers of all
// shares.
struct Plan {
  using Names = std::set<std::string>;

  // `asked` is the user's filter, which chooses among the steps.
  Plan(const trace::Trace& of, const trace::Filter& asked);

  const trace::Trace& trace;
  RangeNames names;
  RecentSites sites{trace, names};
  JobIndex job_index;
  bool counts_gaps;
  std::vector<trace::Window> lives;  // by thread
  std::vector<bool> may_have_steps;  // by thread: whether to look for the program's step there
  std::map<size_t, Names> once_per_parent;  // for those: names that need no periods
};

}  // namespace furrow::analysis
