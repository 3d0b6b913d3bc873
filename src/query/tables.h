#pragma once

#include <sqlite3.h>

#include "query/scan.h"

namespace furrow::query {

// Makes the virtual tables of events. Returns SQLite's status.
int add_event_tables(sqlite3* connection, Source& source);

}  // namespace furrow::query
