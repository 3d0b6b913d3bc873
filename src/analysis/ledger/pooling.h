#pragma once

#include "analysis/ledger/ledger.h"
#include "cluster/team.h"

namespace furrow::analysis {

// A step of the whole team. Its first rank ends with the ledger that one process would have made.
void pool_ledgers(cluster::Team& team, const trace::Trace& trace, Places& places, Ledger& ledger);

}  // namespace furrow::analysis
