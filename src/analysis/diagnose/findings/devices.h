// What the findings on devices have in common.
#pragma once

#include "analysis/diagnose/findings/findings.h"

namespace furrow::analysis {

// As in "3 times, for 2.00 ms on average".
std::string how_often(uint64_t count, uint64_t total_ns);

// Whether the trace shows that the host is not what the device lacks in these gaps.
bool was_launched_in_time(const Gaps& gaps, bool has_calls);

// Adds a sentence, if a wait of the host's comes before much of their time.
void mention_waits(const Gaps& gaps, Candidate& candidate);

}  // namespace furrow::analysis
