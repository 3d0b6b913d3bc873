#include "rocprofiler/kinds/kinds.h"

#include <rocprofiler-sdk/buffer_tracing.h>
#include <rocprofiler-sdk/callback_tracing.h>

#include <cstring>

#include "generated/api_tables.h"
#include "rocprofiler/kinds/enum_names.h"

namespace furrow::sdk {
namespace {

using CallbackKind = rocprofiler_callback_tracing_kind_t;
using Names = std::span<const char* const>;

template <auto kLast>
constexpr auto kActivityNames = names_before<kLast>(sizeof "ROCPROFILER_" - 1);

template <typename Enum>
constexpr Names kKindNames;
constexpr auto kCallbackKindNames =
    names_before<ROCPROFILER_CALLBACK_TRACING_LAST>(sizeof "ROCPROFILER_CALLBACK_TRACING_" - 1);
constexpr auto kBufferKindNames =
    names_before<ROCPROFILER_BUFFER_TRACING_LAST>(sizeof "ROCPROFILER_BUFFER_TRACING_" - 1);
template <>
constexpr Names kKindNames<CallbackKind> = kCallbackKindNames;
template <>
constexpr Names kKindNames<Kind> = kBufferKindNames;

// By the kind's name, which both numberings share.
Names operations_of(std::string_view kind) {
#define FURROW_QUOTED(operation) #operation,
#define FURROW_QUOTED_OMP(operation) "omp_" #operation,
#define FURROW_API(api)                                                            \
  if (kind == #api "_API") {                                                       \
    static constexpr const char* kNames[] = {FURROW_##api##_NAMES(FURROW_QUOTED)}; \
    return kNames;                                                                 \
  }
#define FURROW_ACTIVITY(name) \
  if (kind == #name) return kActivityNames<ROCPROFILER_##name##_LAST>;

  FURROW_API(MARKER_CORE)
  FURROW_API(MARKER_CONTROL)
  FURROW_API(MARKER_NAME)
  FURROW_API(HSA_CORE)
  FURROW_API(HSA_AMD_EXT)
  FURROW_API(HSA_IMAGE_EXT)
  FURROW_API(HSA_FINALIZE_EXT)
  FURROW_API(HIP_RUNTIME)
  FURROW_API(HIP_COMPILER)
  FURROW_API(RCCL)
  FURROW_API(ROCDECODE)
  FURROW_ACTIVITY(RUNTIME_INITIALIZATION)
  FURROW_ACTIVITY(CODE_OBJECT)
  FURROW_ACTIVITY(KERNEL_DISPATCH)
  FURROW_ACTIVITY(MEMORY_COPY)
  FURROW_ACTIVITY(MEMORY_ALLOCATION)
  FURROW_ACTIVITY(SCRATCH_MEMORY)
  FURROW_ACTIVITY(PAGE_MIGRATION)
  static constexpr const char* kOmpt[] = {FURROW_OMPT_NAMES(FURROW_QUOTED_OMP)};
  return kind == "OMPT" ? Names(kOmpt) : Names();

#undef FURROW_QUOTED
#undef FURROW_QUOTED_OMP
#undef FURROW_API
#undef FURROW_ACTIVITY
}

template <typename Enum>
Names operations_by_number(const Enum& kind) {
  return number_of(kind) < kKindNames<Enum>.size() ? operations_of(kKindNames<Enum>[kind])
                                                   : Names();
}

// Returns whether there is such a name.
bool give_name(Names names, uint32_t number, const char** name, uint64_t* length) {
  const char* found = number < names.size() ? names[number] : nullptr;
  if (name != nullptr) *name = found;
  if (length != nullptr) *length = found != nullptr ? std::strlen(found) : 0;
  return found != nullptr;
}

template <typename Enum>
rocprofiler_status_t query_kind(const Enum& kind, const char** name, uint64_t* length) {
  return give_name(kKindNames<Enum>, number_of(kind), name, length)
             ? ROCPROFILER_STATUS_SUCCESS
             : ROCPROFILER_STATUS_ERROR_KIND_NOT_FOUND;
}

// For a kind that exists.
template <typename Enum>
rocprofiler_status_t check_has_operations(Enum kind) {
  if (kind == 0) return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  return operations_by_number(kind).empty() ? ROCPROFILER_STATUS_ERROR_NOT_IMPLEMENTED
                                            : ROCPROFILER_STATUS_SUCCESS;
}

template <typename Enum>
rocprofiler_status_t query_operation(const Enum& kind, int32_t operation, const char** name,
                                     uint64_t* length) {
  if (number_of(kind) >= kKindNames<Enum>.size()) return ROCPROFILER_STATUS_ERROR_KIND_NOT_FOUND;
  if (const auto status = check_has_operations(kind)) return status;
  return give_name(operations_by_number(kind), static_cast<uint32_t>(operation), name, length)
             ? ROCPROFILER_STATUS_SUCCESS
             : ROCPROFILER_STATUS_ERROR_OPERATION_NOT_FOUND;
}

template <typename Enum>
rocprofiler_status_t iterate_kinds(int (*callback)(Enum, void*), void* data) {
  if (callback == nullptr) return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  for (size_t kind = 0; kind < kKindNames<Enum>.size(); ++kind) {
    if (callback(static_cast<Enum>(kind), data) != 0) break;
  }
  return ROCPROFILER_STATUS_SUCCESS;
}

template <typename Enum>
rocprofiler_status_t iterate_operations(const Enum& kind, int (*callback)(Enum, int32_t, void*),
                                        void* data) {
  if (callback == nullptr || number_of(kind) >= kKindNames<Enum>.size()) {
    return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  }
  const auto count = static_cast<int32_t>(operations_by_number(kind).size());
  for (int32_t operation = 0; operation < count; ++operation) {
    if (callback(kind, operation, data) != 0) break;
  }
  return check_has_operations(kind);
}

}  // namespace

// GCC 12, given a constant kind, takes its name for an array with no terminator.
[[gnu::noinline]] Names operation_names(CallbackKind kind) { return operations_by_number(kind); }
Names operation_names(Kind kind) { return operations_by_number(kind); }

}  // namespace furrow::sdk

using namespace furrow::sdk;

rocprofiler_status_t rocprofiler_query_callback_tracing_kind_name(
    rocprofiler_callback_tracing_kind_t kind, const char** name, uint64_t* name_len) {
  return query_kind(kind, name, name_len);
}

rocprofiler_status_t rocprofiler_query_buffer_tracing_kind_name(
    rocprofiler_buffer_tracing_kind_t kind, const char** name, uint64_t* name_len) {
  return query_kind(kind, name, name_len);
}

rocprofiler_status_t rocprofiler_query_callback_tracing_kind_operation_name(
    rocprofiler_callback_tracing_kind_t kind, rocprofiler_tracing_operation_t operation,
    const char** name, uint64_t* name_len) {
  return query_operation(kind, operation, name, name_len);
}

rocprofiler_status_t rocprofiler_query_buffer_tracing_kind_operation_name(
    rocprofiler_buffer_tracing_kind_t kind, rocprofiler_tracing_operation_t operation,
    const char** name, uint64_t* name_len) {
  return query_operation(kind, operation, name, name_len);
}

rocprofiler_status_t rocprofiler_iterate_callback_tracing_kinds(
    rocprofiler_callback_tracing_kind_cb_t callback, void* data) {
  return iterate_kinds(callback, data);
}

rocprofiler_status_t rocprofiler_iterate_buffer_tracing_kinds(
    rocprofiler_buffer_tracing_kind_cb_t callback, void* data) {
  return iterate_kinds(callback, data);
}

rocprofiler_status_t rocprofiler_iterate_callback_tracing_kind_operations(
    rocprofiler_callback_tracing_kind_t kind,
    rocprofiler_callback_tracing_kind_operation_cb_t callback, void* data) {
  return iterate_operations(kind, callback, data);
}

rocprofiler_status_t rocprofiler_iterate_buffer_tracing_kind_operations(
    rocprofiler_buffer_tracing_kind_t kind, rocprofiler_buffer_tracing_kind_operation_cb_t callback,
    void* data) {
  return iterate_operations(kind, callback, data);
}
