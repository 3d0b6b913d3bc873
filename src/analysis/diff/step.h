// Finds the step that all runs of both sides have, and compares its period.
// analysis/periods.h has the method.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/diff/change.h"
#include "analysis/diff/profile.h"

namespace furrow::analysis::diff {

struct StepChange {
  std::string name;
  bool is_annotation = false;
  double steps_before = 0;  // in a run, on one thread
  double steps_after = 0;
  bool has_fewer_calls = false;  // after, on all threads together
  Change period{};               // of one step
  double batch_noise_ns = 0;     // of one step: what the first run of each side shows by itself
  double upward_batch_noise_ns = 0;
  // What each run lost in slow phases of the machine. Empty if the steps are too few or too uneven
  // to tell.
  std::vector<double> slow_phases_before{};
  std::vector<double> slow_phases_after{};
  bool is_marked = false;  // by the profiler, which then has recorded only those steps
};

std::optional<StepChange> compare_steps(const Profile& before, const Profile& after);

}  // namespace furrow::analysis::diff
