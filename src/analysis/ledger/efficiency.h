#pragma once

#include "analysis/ledger/ledger.h"

namespace furrow::analysis {

// Sets the diagnosis's basis, duration, efficiency and regions. The filter chooses among the last.
void judge_efficiency(const Ledger& ledger, const trace::Filter& names, Diagnosis& diagnosis);

// Whether the filter keeps either name.
bool is_chosen(const trace::Filter& names, const Place* place, const Place* within = nullptr);

}  // namespace furrow::analysis
