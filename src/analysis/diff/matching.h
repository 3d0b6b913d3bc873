// Finds each range of one run in the other.
#pragma once

#include <vector>

#include "analysis/diff/profile.h"

namespace furrow::analysis::diff {

// One side is null for a range that only the other run has.
struct Pair {
  const Entry* before = nullptr;
  const Entry* after = nullptr;

  [[nodiscard]] bool is_matched() const { return before != nullptr && after != nullptr; }
  [[nodiscard]] const Entry& entry() const { return after != nullptr ? *after : *before; }
};

// Names that hold a running number become one entry, which is added to each profile.
std::vector<Pair> match(Profile& before, Profile& after);

}  // namespace furrow::analysis::diff
