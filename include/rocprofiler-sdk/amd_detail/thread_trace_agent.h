/* Thread trace of a whole device. Not implemented. Part of Furrow; MIT licence. */
#ifndef FURROW_SDK_AMD_DETAIL_THREAD_TRACE_AGENT_H
#define FURROW_SDK_AMD_DETAIL_THREAD_TRACE_AGENT_H

#include <rocprofiler-sdk/amd_detail/thread_trace_core.h>

ROCPROFILER_EXTERN_C_INIT

ROCPROFILER_API rocprofiler_status_t rocprofiler_configure_agent_thread_trace_service(
    rocprofiler_context_id_t context_id, rocprofiler_att_parameter_t* parameters,
    size_t num_parameters, rocprofiler_agent_id_t agent_id,
    rocprofiler_att_shader_data_callback_t shader_callback,
    rocprofiler_user_data_t callback_userdata);

ROCPROFILER_EXTERN_C_FINI

#endif
