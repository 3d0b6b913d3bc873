#pragma once

#include "analysis/ledger/ledger.h"
#include "analysis/ranks/bins.h"

namespace furrow::analysis {

// A step of the whole team. It puts together the halves in the bins, and books who waited for whom.
// Each rank's ledger gets a part of that.
void match_halves(const trace::Trace& trace, cluster::Team& team, Bins& halves,
                  size_t most_in_memory, JobLedger& ledger);

}  // namespace furrow::analysis
