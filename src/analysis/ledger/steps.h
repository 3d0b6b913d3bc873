#pragma once

#include "analysis/ledger/ledger.h"

namespace furrow::analysis {

// Turns the ledger's rhythms into its step, if there is one among the names that the filter keeps.
// Its remarks count time from `origin_ns`.
void find_step(Ledger& ledger, const trace::Filter& names, uint64_t origin_ns);

}  // namespace furrow::analysis
