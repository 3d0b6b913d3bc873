/* HIP is not traced, so its arguments and results have only their size. Part of Furrow; MIT
 * licence. */
#ifndef FURROW_SDK_HIP_API_ARGS_H
#define FURROW_SDK_HIP_API_ARGS_H

#include <rocprofiler-sdk/vendor/hip.h>
#include <stdint.h>

typedef union rocprofiler_hip_api_args_t {
  uint64_t opaque[11];
} rocprofiler_hip_api_args_t;

typedef union rocprofiler_hip_api_retval_t {
  uint64_t opaque[3];
} rocprofiler_hip_api_retval_t;

#endif
