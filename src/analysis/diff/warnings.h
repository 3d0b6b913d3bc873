#pragma once

#include <vector>

#include "analysis/diff/diff.h"

namespace furrow::analysis::diff {

// All that makes the two runs unfit to compare, or less fit than they seem.
std::vector<Warning> warnings_on(const Comparison& comparison);

}  // namespace furrow::analysis::diff
