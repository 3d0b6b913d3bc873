#pragma once

#include "analysis/ledger/ledger.h"
#include "analysis/ranks/roster.h"

namespace furrow::analysis {

// Sets the diagnosis's `job`, if MPI ran, and says what each gap in it means. `asked` is the
// user's filter.
void report_job(const trace::Trace& trace, const Roster& roster, const Ledger& ledger,
                const trace::Filter& asked, Diagnosis& diagnosis);

}  // namespace furrow::analysis
