#pragma once

#include <optional>

#include "analysis/deadlock/job_waits.h"
#include "analysis/deadlock/verdict.h"

namespace furrow::analysis::deadlock {

// Empty if no rank waits for another. It has few sentences, however many ranks there are.
std::optional<Verdict> verdict_on(const JobWaits& job);

}  // namespace furrow::analysis::deadlock
