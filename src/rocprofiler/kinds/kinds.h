// The kinds of events, which the interface numbers in three ways, and their operations.
#pragma once

#include <rocprofiler-sdk/external_correlation.h>
#include <rocprofiler-sdk/fwd.h>

#include <span>

namespace furrow::sdk {

// Every kind can be buffered, so those numbers serve for all.
using Kind = rocprofiler_buffer_tracing_kind_t;
inline constexpr size_t kKindCount = ROCPROFILER_BUFFER_TRACING_LAST;

// CODE_OBJECT, which has only callbacks, is the one exception.
struct KindSpec {
  Kind buffered;
  rocprofiler_callback_tracing_kind_t called;
  rocprofiler_external_correlation_id_request_kind_t requested;
};

#define FURROW_KIND(name)                                                   \
  ::furrow::sdk::KindSpec {                                                 \
    ROCPROFILER_BUFFER_TRACING_##name, ROCPROFILER_CALLBACK_TRACING_##name, \
        ROCPROFILER_EXTERNAL_CORRELATION_REQUEST_##name                     \
  }

// By operation. Empty for a kind that has none, or that does not exist.
std::span<const char* const> operation_names(rocprofiler_callback_tracing_kind_t kind);
std::span<const char* const> operation_names(rocprofiler_buffer_tracing_kind_t kind);

}  // namespace furrow::sdk
