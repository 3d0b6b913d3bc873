#pragma once

#include <optional>

#include "analysis/deadlock/verdict.h"

namespace furrow::analysis::deadlock {

// Empty unless threads of the process wait for each other's OpenMP locks, or for one whose holder
// waits for them at a barrier.
std::optional<Verdict> judge_locks(const trace::Trace& trace, const trace::Process& process);

}  // namespace furrow::analysis::deadlock
