/* The operations of the two HIP kinds. Part of Furrow; MIT licence. */
#ifndef FURROW_SDK_HIP_API_ID_H
#define FURROW_SDK_HIP_API_ID_H

#include <rocprofiler-sdk/hip/compiler_api_id.h>
#include <rocprofiler-sdk/hip/runtime_api_id.h>

#endif
