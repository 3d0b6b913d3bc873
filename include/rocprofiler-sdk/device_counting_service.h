/* Hardware counters of a whole device. Not implemented: nothing is counted. Part of Furrow; MIT
 * licence. */
#ifndef FURROW_SDK_DEVICE_COUNTING_SERVICE_H
#define FURROW_SDK_DEVICE_COUNTING_SERVICE_H

#include <rocprofiler-sdk/fwd.h>

ROCPROFILER_EXTERN_C_INIT

typedef rocprofiler_status_t (*rocprofiler_agent_set_profile_callback_t)(
    rocprofiler_context_id_t context_id, rocprofiler_profile_config_id_t config_id);
typedef void (*rocprofiler_device_counting_service_callback_t)(
    rocprofiler_context_id_t context_id, rocprofiler_agent_id_t agent_id,
    rocprofiler_agent_set_profile_callback_t set_config, void* user_data);

ROCPROFILER_API rocprofiler_status_t rocprofiler_configure_device_counting_service(
    rocprofiler_context_id_t context_id, rocprofiler_buffer_id_t buffer_id,
    rocprofiler_agent_id_t agent_id, rocprofiler_device_counting_service_callback_t cb,
    void* user_data);
ROCPROFILER_API rocprofiler_status_t rocprofiler_sample_device_counting_service(
    rocprofiler_context_id_t context_id, rocprofiler_user_data_t user_data,
    rocprofiler_counter_flag_t flags, rocprofiler_record_counter_t* output_records,
    size_t* rec_count);

ROCPROFILER_EXTERN_C_FINI

#endif
