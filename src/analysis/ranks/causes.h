#pragma once

#include "analysis/ranks/activities.h"
#include "analysis/ranks/roster.h"

namespace furrow::analysis {

// Finds why ranks were late, for the waits that may come to `least_share` of the job. Call after
// the ledger is settled.
void find_causes(const Roster& roster, ActivityReader& reader, double least_share, Ledger& ledger);

}  // namespace furrow::analysis
