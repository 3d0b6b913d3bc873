// What changed in the devices' time, by operator and by kind. Unlike the names of kernels, these
// hold from one vendor to another.
#pragma once

#include <array>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/diff/change.h"
#include "analysis/diff/profile.h"

namespace furrow::analysis::diff {

struct WorkChange {
  // The mean over its runs.
  struct Side {
    std::set<std::string> names;  // of the operators that are in the row; none if it has no work
    double count = 0;
    double ns = 0;
  };

  std::string name;             // empty for the work of no operator, and for all work
  std::array<Side, 2> sides{};  // before and after
  Change time{};
  Verdict verdict = Verdict::kSame;
  bool matters = false;
};

struct DeviceChange {
  bool is_per_step = false;  // the figures are then for one step of one process
  WorkChange all{};
  std::array<double, 2> left_out_ns{};  // of a run: the work that no step is known to have launched
  // By the size of the change.
  std::vector<WorkChange> operators{};  // none unless both sides have some
  std::vector<WorkChange> kinds{};
};

// Nothing unless both sides have device work.
std::optional<DeviceChange> compare_device_time(const Profile& before, const Profile& after,
                                                bool is_per_step);

// Of the device time that `one`'s operators launched, the share whose operators `other` has too.
// Nothing unless both have such time.
std::optional<double> share_of_common_operators(const Profile& one, const Profile& other);

}  // namespace furrow::analysis::diff
