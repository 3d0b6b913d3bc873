// What Furrow itself cost the run.
#pragma once

#include "analysis/ledger/ledger.h"

namespace furrow::analysis {

Overhead overhead_of(const trace::Trace& trace, const Ledger& ledger);

}  // namespace furrow::analysis
