/* Thread trace of chosen kernels. Not implemented. Part of Furrow; MIT licence. */
#ifndef FURROW_SDK_AMD_DETAIL_THREAD_TRACE_DISPATCH_H
#define FURROW_SDK_AMD_DETAIL_THREAD_TRACE_DISPATCH_H

#include <rocprofiler-sdk/amd_detail/thread_trace_core.h>

ROCPROFILER_EXTERN_C_INIT

typedef enum {
  ROCPROFILER_ATT_CONTROL_NONE,
  ROCPROFILER_ATT_CONTROL_START_AND_STOP = 3
} rocprofiler_att_control_flags_t;

typedef rocprofiler_att_control_flags_t (*rocprofiler_att_dispatch_callback_t)(
    rocprofiler_agent_id_t agent_id, rocprofiler_queue_id_t queue_id,
    rocprofiler_correlation_id_t correlation_id, rocprofiler_kernel_id_t kernel_id,
    rocprofiler_dispatch_id_t dispatch_id, void* userdata_config,
    rocprofiler_user_data_t* userdata_shader);

ROCPROFILER_API rocprofiler_status_t rocprofiler_configure_dispatch_thread_trace_service(
    rocprofiler_context_id_t context_id, rocprofiler_att_parameter_t* parameters,
    size_t num_parameters, rocprofiler_att_dispatch_callback_t dispatch_callback,
    rocprofiler_att_shader_data_callback_t shader_callback, void* callback_userdata);

ROCPROFILER_EXTERN_C_FINI

#endif
