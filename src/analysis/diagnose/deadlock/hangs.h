// Who waits for whom where a trace ends. docs/hangs.md has the method.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/diagnose/diagnosis.h"

namespace furrow::analysis {

// A wait that is shorter says nothing: a healthy job is in some wait whenever it is stopped.
inline constexpr uint64_t kHangNs = 1'000'000'000;

// A finding of a hang, before its kind and title are set.
struct Hang : Finding {
  bool is_deadlock = false;                   // and not only a long wait
  bool is_hung_collective = false;            // a process group's, whose absent ranks do nothing
  std::vector<const trace::Thread*> threads;  // all that it tells of
  std::vector<const trace::Thread*> gone{};   // of those: whose last samples show something else
};

// Empty unless threads of the process wait for each other's OpenMP locks, or for one whose holder
// waits for them at a barrier.
std::optional<Hang> judge_locks(const trace::Trace& trace, const trace::Process& process);

// All readers call this, and only the first gets the findings. It judges whole jobs, and keeps a
// finding if the trace's filter keeps a thread that it tells of. The filter must choose no names.
// A trace in which nothing has waited for long costs next to no reading.
std::vector<Finding> find_hangs(cluster::RankGroup& readers, const trace::Trace& trace);

}  // namespace furrow::analysis
