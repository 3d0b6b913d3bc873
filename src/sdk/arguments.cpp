// Gives a tool each argument of a call, with its name, its type and its value in words.

#include "sdk/arguments.h"

#include <bit>
#include <cstdio>
#include <string>
#include <type_traits>
#include <typeinfo>

#include "sdk/api/call_arguments.h"
#include "sdk/enum_names.h"

namespace furrow::sdk {
namespace {

// The highest value that each of OMPT's enumerations can hold.
template <typename Enum>
constexpr size_t kHighest = 0;
template <>
constexpr size_t kHighest<ompt_scope_endpoint_t> = 3;
template <>
constexpr size_t kHighest<ompt_severity_t> = 3;
template <>
constexpr size_t kHighest<ompt_thread_t> = 7;
template <>
constexpr size_t kHighest<ompt_mutex_t> = 7;
template <>
constexpr size_t kHighest<ompt_dispatch_t> = 7;
template <>
constexpr size_t kHighest<ompt_task_status_t> = 15;
template <>
constexpr size_t kHighest<ompt_sync_region_t> = 15;
template <>
constexpr size_t kHighest<ompt_work_t> = 15;
template <>
constexpr size_t kHighest<ompt_target_t> = 15;
template <>
constexpr size_t kHighest<ompt_target_data_op_t> = 31;

template <typename Value>
std::string in_words(const Value& value) {
  if constexpr (std::is_enum_v<Value>) {
    const uint32_t number = number_of(value);
    const auto& names = kEnumNames<Value, kHighest<Value> + 1>;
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

class ArgumentTeller {
 public:
  ArgumentTeller(const rocprofiler_callback_tracing_record_t& record,
                 rocprofiler_callback_tracing_operation_args_cb_t callback, int32_t most_steps,
                 void* data)
      : record_(record), callback_(callback), most_steps_(most_steps), data_(data) {}

  template <typename... Values>
  void operator()(const char* names, const Values&... values) {
    name_ = names;
    static_cast<void>((tell(values) && ...));
  }

 private:
  // Returns whether to go on.
  template <typename Value>
  bool tell(const Value& value) {
    if (number_ != 0) name_ += std::string_view(name_).size() + sizeof " ";

    std::string text = in_words(value);
    int32_t steps = 0;
    if constexpr (PointsToPrintable<Value>) {
      steps = value != nullptr && most_steps_ > 0 ? 1 : 0;
      if (steps != 0) text = in_words(*value);
    }
    return callback_(record_.kind, record_.operation, number_++, &value,
                     std::is_pointer_v<Value> ? 1 : 0, typeid(Value).name(), name_, text.c_str(),
                     steps, data_) == 0;
  }

  const rocprofiler_callback_tracing_record_t& record_;
  rocprofiler_callback_tracing_operation_args_cb_t callback_;
  int32_t most_steps_;
  void* data_;
  const char* name_ = "";
  uint32_t number_ = 0;
};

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
    return api::tell_arguments(record, callback, max_dereference_count, user_data);
  }
  if (record.payload == nullptr) return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;

  const ArgumentTeller teller(record, callback, max_dereference_count, user_data);
  const bool known =
      is_marker
          ? visit_arguments(
                record.kind, record.operation,
                static_cast<rocprofiler_callback_tracing_marker_api_data_t*>(record.payload)->args,
                teller)
          : visit_arguments(
                record.operation,
                static_cast<rocprofiler_callback_tracing_ompt_data_t*>(record.payload)->args,
                teller);
  return known ? ROCPROFILER_STATUS_SUCCESS : ROCPROFILER_STATUS_ERROR_OPERATION_NOT_FOUND;
}
