/* The operations of the four HSA kinds. Part of Furrow; MIT licence. */
#ifndef FURROW_SDK_HSA_API_ID_H
#define FURROW_SDK_HSA_API_ID_H

#include <rocprofiler-sdk/hsa/amd_ext_api_id.h>
#include <rocprofiler-sdk/hsa/core_api_id.h>
#include <rocprofiler-sdk/hsa/finalize_ext_api_id.h>
#include <rocprofiler-sdk/hsa/image_ext_api_id.h>

#endif
