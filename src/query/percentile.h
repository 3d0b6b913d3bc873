#pragma once

#include <sqlite3.h>

namespace furrow::query {

// Adds the aggregates median(X) and percentile(X, P), as later versions of SQLite have them.
// Returns SQLite's status.
int add_percentiles(sqlite3* connection);

}  // namespace furrow::query
