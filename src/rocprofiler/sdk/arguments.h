// Reaches each argument of an operation, by the lists in api/.
#pragma once

#include <rocprofiler-sdk/callback_tracing.h>

#include "generated/api_tables.h"

namespace furrow::sdk {

#define FURROW_VISIT(id, operation, names, ...) \
  case id:                                      \
    __VA_OPT__({                                \
      auto& [__VA_ARGS__] = args.operation;     \
      visit(names, __VA_ARGS__);                \
    })                                          \
    return true;

// Each calls `visit` with the arguments' names, each with its terminator, and then the arguments.
// They return false if there is no such operation.

// NOLINTBEGIN(bugprone-string-literal-with-embedded-nul)
template <typename OmptArgs, typename Visit>
bool visit_arguments(int32_t operation, OmptArgs& args, Visit visit) {
#define FURROW_CASE(name, ...) FURROW_VISIT(ROCPROFILER_OMPT_ID_##name, name, __VA_ARGS__)
  switch (operation) {
    FURROW_OMPT_CALLS(FURROW_CASE)
    default: return operation == ROCPROFILER_OMPT_ID_callback_functions;
  }
#undef FURROW_CASE
}

template <typename Visit>
bool visit_arguments(rocprofiler_callback_tracing_kind_t kind, int32_t operation,
                     rocprofiler_marker_api_args_t& args, Visit visit) {
  constexpr int64_t kPerKind = int64_t{1} << 32;
#define FURROW_CASE(table, name, ...)                                        \
  FURROW_VISIT(ROCPROFILER_CALLBACK_TRACING_MARKER_##table##_API* kPerKind + \
                   ROCPROFILER_MARKER_##table##_API_ID_##name,               \
               name, __VA_ARGS__)
#define FURROW_CORE(name, ...) FURROW_CASE(CORE, name, __VA_ARGS__)
#define FURROW_CONTROL(name, ...) FURROW_CASE(CONTROL, name, __VA_ARGS__)
#define FURROW_NAME(name, ...) FURROW_CASE(NAME, name, __VA_ARGS__)
  switch (kind * kPerKind + operation) {
    FURROW_MARKER_CORE_CALLS(FURROW_CORE)
    FURROW_MARKER_CONTROL_CALLS(FURROW_CONTROL)
    FURROW_MARKER_NAME_CALLS(FURROW_NAME)
    default: return false;
  }
#undef FURROW_CORE
#undef FURROW_CONTROL
#undef FURROW_NAME
#undef FURROW_CASE
}

// NOLINTEND(bugprone-string-literal-with-embedded-nul)
#undef FURROW_VISIT

}  // namespace furrow::sdk
