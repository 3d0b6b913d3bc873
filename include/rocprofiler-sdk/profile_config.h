/* Sets of hardware counters. Not implemented: no agent has any. Part of Furrow; MIT licence. */
#ifndef FURROW_SDK_PROFILE_CONFIG_H
#define FURROW_SDK_PROFILE_CONFIG_H

#include <rocprofiler-sdk/agent.h>
#include <rocprofiler-sdk/fwd.h>

ROCPROFILER_EXTERN_C_INIT

ROCPROFILER_API rocprofiler_status_t rocprofiler_create_profile_config(
    rocprofiler_agent_id_t agent_id, rocprofiler_counter_id_t* counters_list, size_t counters_count,
    rocprofiler_profile_config_id_t* config_id);
ROCPROFILER_API rocprofiler_status_t
rocprofiler_destroy_profile_config(rocprofiler_profile_config_id_t config_id);

ROCPROFILER_EXTERN_C_FINI

#endif
