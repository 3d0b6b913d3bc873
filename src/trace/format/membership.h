// What a stream says of how it stands to the other streams of its job.
#pragma once

#include <cstdint>

#include "common/model/rank.h"
#include "trace/format/rank_set.h"

namespace furrow::trace {

struct Membership {
  [[nodiscard]] bool is_chosen() const { return chosen.empty() || chosen.contains(rank.number); }
  // The one supervisor that speaks for its job.
  [[nodiscard]] bool is_first() const {
    return !rank.is_known() || rank.number == (chosen.empty() ? 0 : chosen.front());
  }

  uint64_t job = 0;
  Rank rank{};       // unknown unless its supervisor served one rank
  RankSet chosen{};  // by --ranks; empty for all
  // Streams with the same number have the same CLOCK_MONOTONIC.
  uint64_t clock = 0;
  // That clock and the wall clock at one instant.
  uint64_t clock_ns = 0;
  uint64_t unix_time_ns = 0;
};

// A question to a supervisor on another clock, and its answer.
struct Exchange {
  uint64_t other_clock = 0;
  uint64_t asked_ns = 0;
  uint64_t answered_ns = 0;  // by the other clock
  uint64_t heard_ns = 0;
};

}  // namespace furrow::trace
