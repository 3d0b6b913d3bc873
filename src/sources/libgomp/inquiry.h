#pragma once

#include <rocprofiler-sdk/ompt/omp-tools.h>

#include <string_view>

namespace furrow::libgomp {

// One of the OMPT entry points by which a tool asks about the calling thread, or null.
ompt_interface_fn_t inquiry_function(std::string_view name);

}  // namespace furrow::libgomp
