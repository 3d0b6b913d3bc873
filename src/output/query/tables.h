// The tables and functions that a query can use.
#pragma once

#include <array>

#include "output/query/scan.h"
#include "sqlite/store.h"

namespace furrow::query {

// The virtual tables `ranges`, `marks` and `counters`.
void add_event_tables(sqlite::Store& store, Source& source);

// The view of the kernels and copies in `ranges`, with their kinds and operators.
void add_device_work(sqlite::Store& store);

void add_threads(sqlite::Store& store, const trace::Trace& trace);

// The rows of `furrow summary`. A sum over `ranges` cannot give their totals, in which a range
// inside itself counts once.
void add_summary(sqlite::Store& store);
// `samples`, `stacks`, `frames`, `functions` and `sampled_threads`.
void add_sample_tables(sqlite::Store& store);

// Those are made empty, since filling them reads much of the trace.
using Fill = void(sqlite::Store& store, trace::Trace& trace, const trace::Progress& progress);
Fill fill_summary, fill_samples, fill_functions;

struct LateTable {
  const char* name;
  Fill* fill;
};

inline constexpr auto kLateTables = std::to_array<LateTable>({
    {"summary", fill_summary},
    {"samples", fill_samples},
    {"stacks", fill_samples},
    {"functions", fill_functions},
    {"sampled_threads", fill_functions},
});

// The aggregates median(X) and percentile(X, P), as later versions of SQLite have them.
void add_percentiles(sqlite::Store& store);

}  // namespace furrow::query
