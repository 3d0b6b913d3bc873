// Puts wrappers into a runtime's table of functions.
#pragma once

#include <string>

#include "sdk/api/operations.h"

namespace furrow::sdk::api {

// Wraps what is wanted of a table that starts with its size in bytes, as all but HSA's do.
// `instance` counts the copies of the runtime that came before.
void wrap_sized_table(Table table, void* start, uint64_t instance);

// Wraps one entry, if that is wanted. It takes the wrapper from any table that had it before.
void wrap_entry(Table table, size_t id, Function& entry);

// Tells whoever wants any of the table's calls that they do not get `what`.
void report_untraced(Table table, const std::string& what);

// The same, for the entries of a table that come after those that Furrow knows.
void report_newer_entries(Table table, size_t entry_count);

}  // namespace furrow::sdk::api
