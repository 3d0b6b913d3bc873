#pragma once

#include <rocprofiler-sdk/callback_tracing.h>

namespace furrow::sdk::api {

// rocprofiler_iterate_callback_tracing_kind_operation_args, for all kinds but markers and OMPT.
rocprofiler_status_t tell_arguments(const rocprofiler_callback_tracing_record_t& record,
                                    rocprofiler_callback_tracing_operation_args_cb_t callback,
                                    int32_t most_steps, void* data);

}  // namespace furrow::sdk::api
