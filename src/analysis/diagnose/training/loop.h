// A training loop: its thread, its steps, and their parts.
#pragma once

#include <optional>

#include "analysis/diagnose/training/loop_log.h"

namespace furrow::analysis {

struct Loop {
  [[nodiscard]] const Stretches& operator[](StepPart part) const {
    return parts[static_cast<size_t>(part)];
  }
  [[nodiscard]] StepParts parts_of(trace::Window time) const;

  const trace::Thread* thread = nullptr;
  const ThreadLog* log = nullptr;
  const RangeName* loader = nullptr;  // null if it waits for none

  std::vector<ThreadLog::Call> steps;  // it may have none
  bool is_marked = false;
  bool is_ended_by_optimizer = false;
  std::array<Stretches, kStepParts.size()> parts;  // each instant is in one
};

// Nothing if no thread runs an optimizer, asks a loader for batches, or has marks of steps.
std::optional<Loop> find_loop(const trace::Trace& trace, const LoopLog& log);

// In order. `backward` is the loop's, on whichever threads.
std::vector<ThreadLog::Call> steps_by_optimizer(const ThreadLog& log, const Stretches& backward);
std::vector<ThreadLog::Call> steps_by_loader(const ThreadLog& log, const Stretches& backward);

}  // namespace furrow::analysis
