/* What both kinds of thread trace share. Part of Furrow; MIT licence. */
#ifndef FURROW_SDK_AMD_DETAIL_THREAD_TRACE_CORE_H
#define FURROW_SDK_AMD_DETAIL_THREAD_TRACE_CORE_H

#include <rocprofiler-sdk/agent.h>
#include <rocprofiler-sdk/fwd.h>
#include <rocprofiler-sdk/hsa.h>

typedef enum {
  ROCPROFILER_ATT_PARAMETER_TARGET_CU,
  ROCPROFILER_ATT_PARAMETER_SHADER_ENGINE_MASK,
  ROCPROFILER_ATT_PARAMETER_BUFFER_SIZE,
  ROCPROFILER_ATT_PARAMETER_SIMD_SELECT,
  ROCPROFILER_ATT_PARAMETER_PERFCOUNTERS_CTRL,
  ROCPROFILER_ATT_PARAMETER_PERFCOUNTER,
  ROCPROFILER_ATT_PARAMETER_SERIALIZE_ALL,
  ROCPROFILER_ATT_PARAMETER_LAST
} rocprofiler_att_parameter_type_t;

typedef struct {
  rocprofiler_att_parameter_type_t type;
  __extension__ union {
    uint64_t value;
    __extension__ struct { /* for PERFCOUNTER */
      rocprofiler_counter_id_t counter_id;
      uint64_t simd_mask : 4;
    };
  };
} rocprofiler_att_parameter_t;

typedef void (*rocprofiler_att_shader_data_callback_t)(rocprofiler_agent_id_t agent,
                                                       int64_t shader_engine_id, void* data,
                                                       size_t data_size,
                                                       rocprofiler_user_data_t userdata);

#endif
