#pragma once

#include <optional>

#include "analysis/ledger/ledger.h"

namespace furrow::analysis {

// The program's repeating step, if it has one among the names that the filter keeps. Its remarks
// count time from `origin_ns`.
std::optional<Step> find_step(const Ledger& ledger, const trace::Filter& names, uint64_t origin_ns);

}  // namespace furrow::analysis
