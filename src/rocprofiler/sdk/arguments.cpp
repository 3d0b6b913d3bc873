// Gives a tool each argument of a call, with its name, its type and its value in words.

#include "rocprofiler/sdk/arguments.h"

#include <bit>
#include <cstdio>
#include <string>
#include <type_traits>
#include <typeinfo>

#include "rocprofiler/kinds/enum_names.h"
#include "rocprofiler/sdk/amd/call_kinds.h"

namespace furrow::sdk {
namespace {

template <typename Type, typename... Others>
constexpr bool kIsAnyOf = (std::is_same_v<Type, Others> || ...);

// How many values each of OMPT's enumerations can hold.
template <typename Enum>
constexpr size_t value_count() {
  if (kIsAnyOf<Enum, ompt_scope_endpoint_t, ompt_severity_t>) return 4;
  if (kIsAnyOf<Enum, ompt_thread_t, ompt_mutex_t, ompt_dispatch_t>) return 8;
  if (kIsAnyOf<Enum, ompt_task_status_t, ompt_sync_region_t, ompt_work_t, ompt_target_t>) return 16;
  return kIsAnyOf<Enum, ompt_target_data_op_t> ? 32 : 1;
}

template <typename Value>
std::string in_words(const Value& value) {
  if constexpr (std::is_enum_v<Value>) {
    const uint32_t number = number_of(value);
    const auto& names = kEnumNames<Value, value_count<Value>()>;
    if (number >= names.size() || *names[number] == '\0') return std::to_string(number);
    constexpr bool kIsThread = std::is_same_v<Value, ompt_thread_t>;
    return names[number] + std::string_view(kIsThread ? "ompt_thread_" : "ompt_").size();
  } else if constexpr (std::is_pointer_v<Value>) {
    if (value == nullptr) return "(null)";
    std::array<char, 24> digits{};
    std::snprintf(digits.data(), digits.size(), "%#lx", std::bit_cast<uintptr_t>(value));
    return digits.data();
  } else {
    return std::to_string(value);
  }
}

std::string in_words(const char* text) { return text != nullptr ? text : "(null)"; }
std::string in_words(const ompt_data_t& data) { return std::to_string(data.value); }
std::string in_words(const hsa_agent_t& agent) { return "handle=" + std::to_string(agent.handle); }

std::string in_words(const ompt_frame_t& frame) {
  return "{exit_frame=" + in_words(frame.exit_frame) +
         ", enter_frame=" + in_words(frame.enter_frame) +
         ", exit_frame_flags=" + in_words(frame.exit_frame_flags) +
         ", enter_frame_flags=" + in_words(frame.enter_frame_flags) + "}";
}

std::string in_words(const ompt_dependence_t& dependence) {
  return "{variable=" + in_words(dependence.variable.ptr) +
         ", dependence_type=" + std::to_string(number_of(dependence.dependence_type)) + "}";
}

template <typename Value>
concept PointsToPrintable =
    std::is_pointer_v<Value> && !std::is_same_v<Value, const char*> &&
    std::is_object_v<std::remove_pointer_t<Value>> && !std::is_same_v<Value, const ihipStream_t*>;

}  // namespace
}  // namespace furrow::sdk

using namespace furrow::sdk;

rocprofiler_status_t rocprofiler_iterate_callback_tracing_kind_operation_args(
    rocprofiler_callback_tracing_record_t record,
    rocprofiler_callback_tracing_operation_args_cb_t callback, int32_t max_dereference_count,
    void* user_data) {
  const uint32_t kind = number_of(record.kind);
  if (callback == nullptr || kind == ROCPROFILER_CALLBACK_TRACING_NONE ||
      kind >= ROCPROFILER_CALLBACK_TRACING_LAST) {
    return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  }
  const bool is_marker = kind >= ROCPROFILER_CALLBACK_TRACING_MARKER_CORE_API &&
                         kind <= ROCPROFILER_CALLBACK_TRACING_MARKER_NAME_API;
  if (!is_marker && kind != ROCPROFILER_CALLBACK_TRACING_OMPT) {
    return tell_arguments(record, callback, max_dereference_count, user_data);
  }
  if (record.payload == nullptr) return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;

  uint32_t number = 0;
  // Returns whether to go on.
  const auto tell = [&]<typename Value>(const char* name, const Value& value) {
    std::string text = in_words(value);
    int32_t steps = 0;
    if constexpr (PointsToPrintable<Value>) {
      steps = value != nullptr && max_dereference_count > 0 ? 1 : 0;
      if (steps != 0) text = in_words(*value);
    }
    return callback(record.kind, record.operation, number++, &value,
                    std::is_pointer_v<Value> ? 1 : 0, typeid(Value).name(), name, text.c_str(),
                    steps, user_data) == 0;
  };
  const auto tell_all = [&](const char* names, const auto&... values) {
    static_cast<void>((tell(furrow::amd::take_name(names), values) && ...));
  };
  const bool known =
      is_marker
          ? visit_arguments(
                record.kind, record.operation,
                static_cast<rocprofiler_callback_tracing_marker_api_data_t*>(record.payload)->args,
                tell_all)
          : visit_arguments(
                record.operation,
                static_cast<rocprofiler_callback_tracing_ompt_data_t*>(record.payload)->args,
                tell_all);
  return known ? ROCPROFILER_STATUS_SUCCESS : ROCPROFILER_STATUS_ERROR_OPERATION_NOT_FOUND;
}
