/* RCCL is not traced, so its arguments and results have only their size. Part of Furrow; MIT
 * licence. */
#ifndef FURROW_SDK_RCCL_API_ARGS_H
#define FURROW_SDK_RCCL_API_ARGS_H

#include <stdint.h>

#ifndef ROCPROFILER_SDK_USE_SYSTEM_RCCL
#define ROCPROFILER_SDK_USE_SYSTEM_RCCL 0
#endif

typedef union rocprofiler_rccl_api_args_t {
  uint64_t opaque[19];
} rocprofiler_rccl_api_args_t;

typedef union rocprofiler_rccl_api_retval_t {
  uint64_t opaque[1];
} rocprofiler_rccl_api_retval_t;

#endif
