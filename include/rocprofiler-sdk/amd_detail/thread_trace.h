/* Tracing of a GPU's instructions. Not implemented: nothing is traced. Part of Furrow; MIT licence.
 */
#ifndef FURROW_SDK_AMD_DETAIL_THREAD_TRACE_H
#define FURROW_SDK_AMD_DETAIL_THREAD_TRACE_H

#include <rocprofiler-sdk/amd_detail/thread_trace_agent.h>
#include <rocprofiler-sdk/amd_detail/thread_trace_dispatch.h>

#endif
