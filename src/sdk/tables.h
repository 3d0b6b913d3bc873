// Runtimes hand their dispatch tables to the SDK, which wraps them and then offers them to tools.
#pragma once

namespace furrow::sdk {

// Deals with the tables of runtimes that came during start-up.
void announce_early_tables();

}  // namespace furrow::sdk
