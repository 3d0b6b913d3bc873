// What samples tell of a hang: where threads were at the end, and whether all were blocked.
#pragma once

#include "analysis/diagnose/deadlock/hangs.h"

namespace furrow::analysis::deadlock {

// If the program was killed or still runs, and all threads of a sampled process have long waited
// for locks or for each other: since when one of them has waited for a lock.
std::optional<uint64_t> locked_since(const trace::Trace& trace, const trace::Process& sampled);

// Empty unless that is so.
std::optional<Hang> judge_blocked_threads(const trace::Trace& trace, const trace::Process& sampled);

// All readers call this, with the hangs on the first. It sets their `stacks` and `function`.
void add_stacks(cluster::RankGroup& readers, const trace::Trace& trace, std::vector<Hang>& hangs);

}  // namespace furrow::analysis::deadlock
