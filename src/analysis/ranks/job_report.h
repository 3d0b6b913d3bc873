#pragma once

#include "analysis/ledger/ledger.h"
#include "analysis/ranks/roster.h"

namespace furrow::analysis {

// Sets the diagnosis's `job`, if MPI ran, and adds a caveat for each gap in it.
void report_job(const trace::Trace& trace, const Roster& roster, const Ledger& ledger,
                Diagnosis& diagnosis);

}  // namespace furrow::analysis
