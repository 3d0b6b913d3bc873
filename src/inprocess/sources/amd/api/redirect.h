// Gives a dispatch table to builds of HIP and RCCL that have none.
//
// Their functions are interposed by trampolines, which go through that table.
#pragma once

#include "inprocess/sources/amd/api/operations.h"

namespace furrow::amd {

// Acts on the runtimes that are loaded and are not redirected yet. It writes to relocated data, so
// call it only while the loader is running constructors.
void redirect_runtimes();

// Where a trampoline leads. The first call hands the table to tools, as a runtime would.
Function destination_of(Table table, size_t id);

}  // namespace furrow::amd
