/* Counters that a tool defines. Not implemented: no agent has any. Part of Furrow; MIT licence. */
#ifndef FURROW_SDK_EXPERIMENTAL_COUNTERS_H
#define FURROW_SDK_EXPERIMENTAL_COUNTERS_H

#include <rocprofiler-sdk/agent.h>
#include <rocprofiler-sdk/fwd.h>

ROCPROFILER_EXTERN_C_INIT

ROCPROFILER_API rocprofiler_status_t rocprofiler_load_counter_definition(
    const char* yaml, size_t size, rocprofiler_counter_flag_t flags);

ROCPROFILER_EXTERN_C_FINI

#endif
