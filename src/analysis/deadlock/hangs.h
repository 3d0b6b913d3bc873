// Who waits for whom where a trace ends. docs/hangs.md has the method.
#pragma once

#include <vector>

#include "analysis/diagnosis.h"

namespace furrow::analysis {

// A wait that is shorter says nothing: a healthy job is in some wait whenever it is stopped.
inline constexpr uint64_t kHangNs = 1'000'000'000;

inline constexpr std::string_view kDeadlockKind = "deadlock";
inline constexpr std::string_view kLeftWaitingKind = "left_waiting";

// A step of the whole team, of which only the first gets the findings. It judges whole jobs, and
// keeps a finding if the trace's filter keeps a thread that it tells of. The filter must choose no
// names. A trace in which nothing has waited for long costs next to no reading.
std::vector<Finding> find_hangs(cluster::Team& team, const trace::Trace& trace);

}  // namespace furrow::analysis
