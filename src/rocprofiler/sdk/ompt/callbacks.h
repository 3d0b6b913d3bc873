// The functions that the runtime calls.
#pragma once

#include <rocprofiler-sdk/ompt.h>

namespace furrow::sdk::ompt {

// Sets those that tools, the guest or the rows of slots need.
void subscribe(ompt_set_callback_t set_callback, bool to_everything);

// The guest's ompt_set_callback, until `subscribe`.
ompt_set_result_t set_guest_callback(ompt_callbacks_t event, ompt_callback_t callback);

}  // namespace furrow::sdk::ompt
