/* HSA is not traced, so its arguments and results have only their size. Part of Furrow; MIT
 * licence. */
#ifndef FURROW_SDK_HSA_API_ARGS_H
#define FURROW_SDK_HSA_API_ARGS_H

#include <rocprofiler-sdk/vendor/hsa.h>
#include <rocprofiler-sdk/version.h>
#include <stdint.h>

typedef union rocprofiler_hsa_api_args_t {
  uint64_t opaque[24];
} rocprofiler_hsa_api_args_t;

typedef union rocprofiler_hsa_api_retval_t {
  uint64_t opaque[1];
} rocprofiler_hsa_api_retval_t;

#endif
