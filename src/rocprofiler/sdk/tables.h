// Runtimes hand their dispatch tables to the SDK, which wraps them and then offers them to tools.
#pragma once

namespace furrow::sdk {

// Deals with the tables of runtimes that came during start-up.
void announce_early_tables();

// Takes HIP's compiler table while it holds the runtime's own functions.
void watch_host_functions(void* hip_compiler_table);

}  // namespace furrow::sdk
