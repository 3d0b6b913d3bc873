#pragma once

#include <rocprofiler-sdk/ompt.h>

#include "rocprofiler/sdk/thread.h"

namespace furrow::sdk::ompt {

// Tells tools of one callback: as an instant, or as the enter or exit phase of a scope. Each
// ompt_data_t* in `args` points to a row of slots.
void tell_tools(Thread& thread, int32_t operation, rocprofiler_ompt_args_t& args);

// Makes up the ends of all threads and their open scopes. Tools are told nothing after this.
void end_everything();

// The member of `args` for a device operation's id, or null.
ompt_data_t** host_op_of(int32_t operation, rocprofiler_ompt_args_t& args);

}  // namespace furrow::sdk::ompt
