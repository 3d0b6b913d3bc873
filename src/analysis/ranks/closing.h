#pragma once

#include "analysis/ledger/ledger.h"
#include "analysis/ledger/plan.h"

namespace furrow::analysis {

// Call after a process's last share. If it is a rank, what it has booked by name is added to the
// job's, so that thousands of ranks take little more room than one.
void close_rank(const trace::Trace& trace, const Plan& plan, const trace::Process& process,
                Ledger& ledger);

}  // namespace furrow::analysis
