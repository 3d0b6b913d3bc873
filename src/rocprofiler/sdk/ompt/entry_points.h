// The runtime's inquiry functions, as each tool gets them.
#pragma once

#include <rocprofiler-sdk/ompt.h>

#include "rocprofiler/sdk/registration.h"

namespace furrow::sdk::ompt {

void look_up_entry_points(ompt_function_lookup_t lookup);

// Those that give an ompt_data_t give the tool's own.
rocprofiler_ompt_callback_functions_t entry_points_for(const Tool& tool);

}  // namespace furrow::sdk::ompt
