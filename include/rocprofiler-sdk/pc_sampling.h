/* Sampling of a GPU's program counters. Not implemented: no agent offers it. Part of Furrow; MIT
 * licence. */
#ifndef FURROW_SDK_PC_SAMPLING_H
#define FURROW_SDK_PC_SAMPLING_H

#include <rocprofiler-sdk/agent.h>
#include <rocprofiler-sdk/fwd.h>

ROCPROFILER_EXTERN_C_INIT

typedef struct {
  uint64_t size;
  rocprofiler_pc_sampling_method_t method;
  rocprofiler_pc_sampling_unit_t unit;
  size_t min_interval;
  size_t max_interval;
  uint64_t flags;
} rocprofiler_pc_sampling_configuration_t;

typedef struct rocprofiler_pc_sampling_hw_id_v0_t {
  uint64_t chiplet : 6;
  uint64_t wave_id : 7;
  uint64_t simd_id : 2;
  uint64_t pipe_id : 4;
  uint64_t cu_or_wgp_id : 4;
  uint64_t shader_array_id : 1;
  uint64_t shader_engine_id : 5;
  uint64_t workgroup_id : 7;
  uint64_t vm_id : 6;
  uint64_t queue_id : 4;
  uint64_t microengine_id : 2;
  uint64_t reserved0 : 16;
} rocprofiler_pc_sampling_hw_id_v0_t;

typedef struct {
  uint64_t code_object_id;
  uint64_t code_object_offset;
} rocprofiler_pc_t;

typedef struct rocprofiler_pc_sampling_record_host_trap_v0_t {
  uint64_t size;
  rocprofiler_pc_sampling_hw_id_v0_t hw_id;
  rocprofiler_pc_t pc;
  uint64_t exec_mask;
  uint64_t timestamp;
  uint64_t dispatch_id;
  rocprofiler_correlation_id_t correlation_id;
  rocprofiler_dim3_t workgroup_id;
  uint32_t wave_in_group : 8;
  uint32_t reserved0 : 24;
} rocprofiler_pc_sampling_record_host_trap_v0_t;

typedef rocprofiler_status_t (*rocprofiler_available_pc_sampling_configurations_cb_t)(
    const rocprofiler_pc_sampling_configuration_t* configs, size_t num_config, void* user_data);

ROCPROFILER_API rocprofiler_status_t rocprofiler_query_pc_sampling_agent_configurations(
    rocprofiler_agent_id_t agent_id, rocprofiler_available_pc_sampling_configurations_cb_t cb,
    void* user_data);
ROCPROFILER_API rocprofiler_status_t rocprofiler_configure_pc_sampling_service(
    rocprofiler_context_id_t context_id, rocprofiler_agent_id_t agent_id,
    rocprofiler_pc_sampling_method_t method, rocprofiler_pc_sampling_unit_t unit, uint64_t interval,
    rocprofiler_buffer_id_t buffer_id, int flags);

ROCPROFILER_EXTERN_C_FINI

#endif
