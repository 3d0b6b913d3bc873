/* OpenMP, as tools see it. Part of Furrow; MIT licence. */
#ifndef FURROW_SDK_OMPT_H
#define FURROW_SDK_OMPT_H

#include <rocprofiler-sdk/fwd.h>
#include <rocprofiler-sdk/ompt/api_args.h>
#include <rocprofiler-sdk/ompt/api_id.h>

ROCPROFILER_EXTERN_C_INIT

/*
 * For a program or tool that has an ompt_start_tool of its own: returning this result from there
 * hands the runtime to the SDK. It is null only if the SDK has the runtime already.
 */
ROCPROFILER_API ompt_start_tool_result_t* rocprofiler_ompt_start_tool(unsigned int omp_version,
                                                                      const char* runtime_version);

/* Whether the runtime has started and stopped the SDK: 0 for not yet, -1 under way, 1 done. */
ROCPROFILER_API rocprofiler_status_t rocprofiler_ompt_is_initialized(int* status);
ROCPROFILER_API rocprofiler_status_t rocprofiler_ompt_is_finalized(int* status);

ROCPROFILER_EXTERN_C_FINI

#endif
