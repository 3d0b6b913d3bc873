// What a diagnosis could not judge, and what it says when it has no findings.
#pragma once

#include "analysis/ledger/ledger.h"

namespace furrow::analysis {

// Adds to `unjudged`, and sets `verdict`. Call last. `asked` is the user's filter.
void give_verdict(const trace::Trace& trace, const Ledger& ledger, const DiagnosisOptions& options,
                  const trace::Filter& asked, Diagnosis& diagnosis);

}  // namespace furrow::analysis
