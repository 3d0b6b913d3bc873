/* AMD's HIP runtime, as tools see it. Part of Furrow; MIT licence. */
#ifndef FURROW_SDK_HIP_H
#define FURROW_SDK_HIP_H

#include <rocprofiler-sdk/hip/api_args.h>
#include <rocprofiler-sdk/hip/api_id.h>
#include <rocprofiler-sdk/hip/table_id.h>

#endif
