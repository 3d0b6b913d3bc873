#pragma once

#include "analysis/diagnose/training/loop.h"

namespace furrow::analysis {

// `starved` is the part of the loop's waits for its loader in which no device has work. `sites` are
// of its stream.
Starvation starvation_of(const trace::Trace& trace, const Loop& loop, const Stretches& starved,
                         Sites& sites);

}  // namespace furrow::analysis
