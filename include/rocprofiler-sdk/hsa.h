/* AMD's HSA runtime, as tools see it. Part of Furrow; MIT licence. */
#ifndef FURROW_SDK_HSA_H
#define FURROW_SDK_HSA_H

#include <rocprofiler-sdk/hsa/api_args.h>
#include <rocprofiler-sdk/hsa/api_id.h>
#include <rocprofiler-sdk/hsa/scratch_memory_args.h>
#include <rocprofiler-sdk/hsa/scratch_memory_id.h>
#include <rocprofiler-sdk/hsa/table_id.h>

/* AMD's version of this header defines AMD_INTERNAL_BUILD for a while, and leaves this behind. */
#if !defined(AMD_INTERNAL_BUILD) && !defined(ROCPROFILER_DEFINED_AMD_INTERNAL_BUILD)
#define ROCPROFILER_DEFINED_AMD_INTERNAL_BUILD 1
#endif

#endif
