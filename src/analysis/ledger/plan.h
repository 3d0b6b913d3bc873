#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "analysis/ledger/places.h"
#include "analysis/ranks/roster.h"
#include "trace/trace.h"

namespace furrow::analysis {

// Whether recording was off at times, so that a thread's silence says nothing.
bool has_holes(const trace::Trace& trace);

// What the bookkeepers of all shares go by.
struct Plan {
  using Names = std::set<std::string>;

  // `asked` is the user's filter, which chooses among the steps.
  Plan(const trace::Trace& trace, const trace::Filter& asked);

  Places places;
  Roster roster;
  bool counts_gaps;
  std::vector<trace::Window> lives;  // by thread
  std::vector<bool> may_step;        // by thread: whether to look for the program's step there
  std::map<size_t, Names> echoes;    // of such threads: names that are not worth looking at
};

}  // namespace furrow::analysis
