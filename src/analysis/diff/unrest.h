#pragma once

#include <vector>

#include "analysis/diff/change.h"
#include "analysis/diff/matching.h"

namespace furrow::analysis::diff {

// A busy machine holds up all ranges alike, so the others tell what it did to one of them.
class UnrestGauge {
 public:
  explicit UnrestGauge(const std::vector<Pair>& pairs);

  [[nodiscard]] Unrest of_all() const { return without({}, {}); }
  [[nodiscard]] Unrest without(const Pair& pair) const;

 private:
  [[nodiscard]] Unrest without(Delay before, Delay after) const;

  Delay before_;
  Delay after_;
};

}  // namespace furrow::analysis::diff
