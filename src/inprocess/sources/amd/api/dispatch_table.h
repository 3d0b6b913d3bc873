// Puts wrappers into a runtime's table of functions.
#pragma once

#include <string>

#include "inprocess/sources/amd/api/operations.h"

namespace furrow::amd {

// Wraps what is wanted of a table that starts with its size in bytes, as all but HSA's do.
// `instance` counts the copies of the runtime that came before.
void wrap_sized_table(Table table, void* start, uint64_t instance);

// Wraps one entry, if that is wanted. It takes the wrapper from any table that had it before.
void wrap_entry(Table table, size_t id, Function& entry);

// Tells whoever wants any of the table's calls that they do not get `what`.
void report_untraced(Table table, const std::string& what);

// The same, for the entries of a table that come after those that Furrow knows.
void report_newer_entries(Table table, size_t entry_count);

// HSA's tables last from hsa_init to the last hsa_shut_down. The runtime makes them anew each time.

// Notes the runtime's `HsaApiTable`. Returns false if it has come another way already.
bool register_hsa(void* root);

// Starts tracing devices and calls, unless the runtime has shut down since it was registered.
void trace_hsa(void* root);

// The runtime will call `unload_hsa` itself, as it does for the libraries in HSA_TOOLS_LIB.
void expect_hsa_unload(void* root);
void unload_hsa();

}  // namespace furrow::amd
