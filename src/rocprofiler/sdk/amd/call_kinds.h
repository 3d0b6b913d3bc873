// How the calls of each of AMD's dispatch tables appear to tools.
#pragma once

#include <rocprofiler-sdk/callback_tracing.h>

#include "inprocess/sources/amd/api/operations.h"
#include "rocprofiler/kinds/kinds.h"

namespace furrow::sdk {

inline constexpr size_t kArgsOffset = offsetof(rocprofiler_callback_tracing_hsa_api_data_t, args);

// A callback's payload has its size, then the arguments, and then the result.
struct CallKind {
  KindSpec kind;
  size_t payload_size;
  size_t result_offset;
};

#define FURROW_CALLS(kind, family)                                                       \
  CallKind {                                                                             \
    FURROW_KIND(kind##_API), sizeof(rocprofiler_callback_tracing_##family##_api_data_t), \
        offsetof(rocprofiler_callback_tracing_##family##_api_data_t, retval)             \
  }
// By amd::Table.
inline constexpr std::array<CallKind, amd::kTableCount> kCallKinds = {
    FURROW_CALLS(HSA_CORE, hsa),      FURROW_CALLS(HSA_AMD_EXT, hsa),
    FURROW_CALLS(HSA_IMAGE_EXT, hsa), FURROW_CALLS(HSA_FINALIZE_EXT, hsa),
    FURROW_CALLS(HIP_RUNTIME, hip),   FURROW_CALLS(HIP_COMPILER, hip),
    FURROW_CALLS(RCCL, rccl),         FURROW_CALLS(ROCDECODE, rocdecode),
};
#undef FURROW_CALLS

// rocprofiler_iterate_callback_tracing_kind_operation_args, for all kinds but markers and OMPT.
rocprofiler_status_t tell_arguments(const rocprofiler_callback_tracing_record_t& record,
                                    rocprofiler_callback_tracing_operation_args_cb_t callback,
                                    int32_t most_steps, void* data);

}  // namespace furrow::sdk
