// Describes steps that each have a start and an end. stages.h has `find_step`.
#pragma once

#include "analysis/diagnose/account/marked_steps.h"
#include "analysis/diagnose/diagnosis.h"

namespace furrow::analysis {

// With no remarks yet. The durations must be settled.
Step step_of(const MarkedSteps& marks, const trace::Thread* thread);

// On its outliers and its drift. They count time from `origin_ns`.
std::vector<std::string> remarks_on(const Step& step, const Durations& durations,
                                    uint64_t origin_ns);

}  // namespace furrow::analysis
