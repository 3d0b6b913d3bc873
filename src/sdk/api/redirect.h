// Gives a dispatch table to builds of HIP and RCCL that have none.
//
// Their functions are interposed by entrances, which go through that table.
#pragma once

#include "sdk/api/operations.h"

namespace furrow::sdk::api {

// Acts on the runtimes that are loaded and are not redirected yet. It writes to relocated data, so
// call it only while the loader is running constructors.
void redirect_runtimes();

// Where an entrance leads. The first call hands the table to tools, as a runtime would.
Function destination_of(Table table, size_t id);

}  // namespace furrow::sdk::api
