// Runtimes hand their dispatch tables to the SDK, which wraps them and then offers them to tools.
#pragma once

#include <cstdint>

namespace furrow::sdk {

// Deals with the tables of runtimes that came during start-up.
void announce_early_tables();

// As rocprofiler_set_api_table, for a table that comes whether or not the process has tools.
void take_table(const char* runtime, uint64_t version, void* table);

}  // namespace furrow::sdk
