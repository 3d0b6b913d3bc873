// The rows of `furrow summary`, as a table. A sum over `ranges` cannot give their totals, in which
// a range inside itself counts once.
#pragma once

#include <sqlite3.h>

#include <string_view>

#include "trace/trace.h"

namespace furrow::query {

inline constexpr std::string_view kSummaryTable = "summary";

// Empty, since filling it reads the whole trace. Both return SQLite's status.
int add_summary(sqlite3* connection);
int fill_summary(sqlite3* connection, trace::Trace& trace, const trace::Progress& progress);

}  // namespace furrow::query
