/* Hardware counters for each kernel. Not implemented: nothing is counted. Part of Furrow; MIT
 * licence. */
#ifndef FURROW_SDK_DISPATCH_COUNTING_SERVICE_H
#define FURROW_SDK_DISPATCH_COUNTING_SERVICE_H

#include <rocprofiler-sdk/agent.h>
#include <rocprofiler-sdk/fwd.h>
#include <rocprofiler-sdk/hsa.h>
#include <rocprofiler-sdk/profile_config.h>

ROCPROFILER_EXTERN_C_INIT

typedef struct rocprofiler_dispatch_counting_service_data_t {
  uint64_t size;
  rocprofiler_correlation_id_t correlation_id;
  rocprofiler_timestamp_t start_timestamp;
  rocprofiler_timestamp_t end_timestamp;
  rocprofiler_kernel_dispatch_info_t dispatch_info;
} rocprofiler_dispatch_counting_service_data_t;

typedef struct rocprofiler_dispatch_counting_service_record_t {
  uint64_t size;
  uint64_t num_records;
  rocprofiler_correlation_id_t correlation_id;
  rocprofiler_timestamp_t start_timestamp;
  rocprofiler_timestamp_t end_timestamp;
  rocprofiler_kernel_dispatch_info_t dispatch_info;
} rocprofiler_dispatch_counting_service_record_t;

typedef void (*rocprofiler_dispatch_counting_service_callback_t)(
    rocprofiler_dispatch_counting_service_data_t dispatch_data,
    rocprofiler_profile_config_id_t* config, rocprofiler_user_data_t* user_data,
    void* callback_data_args);
typedef void (*rocprofiler_profile_counting_record_callback_t)(
    rocprofiler_dispatch_counting_service_data_t dispatch_data,
    rocprofiler_record_counter_t* record_data, size_t record_count,
    rocprofiler_user_data_t user_data, void* callback_data_args);

ROCPROFILER_API rocprofiler_status_t rocprofiler_configure_buffered_dispatch_counting_service(
    rocprofiler_context_id_t context_id, rocprofiler_buffer_id_t buffer_id,
    rocprofiler_dispatch_counting_service_callback_t callback, void* callback_data_args);
ROCPROFILER_API rocprofiler_status_t rocprofiler_configure_callback_dispatch_counting_service(
    rocprofiler_context_id_t context_id,
    rocprofiler_dispatch_counting_service_callback_t dispatch_callback,
    void* dispatch_callback_args, rocprofiler_profile_counting_record_callback_t record_callback,
    void* record_callback_args);

ROCPROFILER_EXTERN_C_FINI

#endif
