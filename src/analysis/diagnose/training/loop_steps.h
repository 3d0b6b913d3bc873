#pragma once

#include "analysis/diagnose/account/accounts.h"
#include "analysis/diagnose/training/loop.h"

namespace furrow::analysis {

// Describes a loop that has steps, and adds what they lose to `account`. `seen` is of its thread,
// and `idle_threads` is how many have nothing to do while that runs no operator.
StepCandidate judge_steps(const trace::Trace& trace, const Loop& loop,
                          std::span<const Sighting> seen, uint64_t idle_threads,
                          TrainingAccount& account);

}  // namespace furrow::analysis
