// What has become of a rank for which the rest of its process group waits.
#pragma once

#include <span>
#include <string>

#include "analysis/diagnose/deadlock/job_waits.h"

namespace furrow::analysis::deadlock {

struct AbsentRank {
  enum class State : uint8_t { kAtWork, kHung, kGone };

  State state;
  std::string text;  // as in "killed by signal 9; its last call was all_reduce"
};

AbsentRank judge_absent_rank(const RankState& rank, std::span<const Waiter* const> waiters);

}  // namespace furrow::analysis::deadlock
