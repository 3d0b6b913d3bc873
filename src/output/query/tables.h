// The tables and functions that a query can use.
#pragma once

#include "output/query/scan.h"
#include "output/sqlite.h"

namespace furrow::query {

// The virtual tables `ranges`, `marks` and `counters`.
void add_event_tables(output::Store& store, Source& source);

void add_threads(output::Store& store, const trace::Trace& trace);

// The rows of `furrow summary`. A sum over `ranges` cannot give their totals, in which a range
// inside itself counts once. It is made empty, since filling it reads the whole trace.
inline constexpr const char* kSummaryTable = "summary";
void add_summary(output::Store& store);
void fill_summary(output::Store& store, trace::Trace& trace, const trace::Progress& progress);

// The aggregates median(X) and percentile(X, P), as later versions of SQLite have them.
void add_percentiles(output::Store& store);

}  // namespace furrow::query
