// What the consumer calls in this source. consumer.h has the other direction.
#pragma once

#include <optional>
#include <string_view>

#include "inprocess/sources/amd/api/operations.h"

namespace furrow::amd {

// Wraps what the consumer or the recorder wants. kHsaCore stands for HSA's whole `HsaApiTable`, and
// starts the tracing of devices too. `instance` counts the copies of the runtime that came before.
void trace_table(Table table, void* start, uint64_t instance);

// Reports the work that is done, and warns of the rest that the tool of this index, or any, is to
// hear of. The program's work goes on.
void flush_devices(std::string_view when, std::optional<size_t> tool);

// At exit: the same for all tools, and then the code objects are reported as unloaded.
void finish_devices();

}  // namespace furrow::amd
