#pragma once

#include <rocprofiler-sdk-roctx/api_trace.h>

namespace furrow::sdk {

// Replaces each function that a tool listens to with one that tells the tools and calls on.
void wrap_marker_tables(roctxCoreApiTable_t& core, roctxControlApiTable_t& control,
                        roctxNameApiTable_t& name);

}  // namespace furrow::sdk
