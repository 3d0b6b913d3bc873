// Counter collection, PC sampling and thread trace, as on a machine where no agent supports them:
// there are no counters, and a service that is configured never has anything to report.
#include <rocprofiler-sdk/amd_detail/thread_trace.h>
#include <rocprofiler-sdk/context.h>
#include <rocprofiler-sdk/counters.h>
#include <rocprofiler-sdk/device_counting_service.h>
#include <rocprofiler-sdk/dispatch_counting_service.h>
#include <rocprofiler-sdk/experimental/counters.h>
#include <rocprofiler-sdk/pc_sampling.h>
#include <rocprofiler-sdk/profile_config.h>

#include <algorithm>

#include "inprocess/support/registry.h"
#include "inprocess/support/warning.h"
#include "rocprofiler/kinds/enum_names.h"
#include "rocprofiler/sdk/agents.h"
#include "rocprofiler/sdk/buffer.h"
#include "rocprofiler/sdk/context.h"
#include "rocprofiler/sdk/discovery.h"

namespace furrow::sdk {
namespace {

// The bits of Context::hardware_services.
constexpr uint32_t kDeviceCounting = 1 << 0;
constexpr uint32_t kDispatchCounting = 1 << 1;
constexpr uint32_t kAgentThreadTrace = 1 << 2;
constexpr uint32_t kDispatchThreadTrace = 1 << 3;
constexpr uint32_t kAnyCounting = kDeviceCounting | kDispatchCounting;

// An instance id is a counter's id above the positions in its dimensions, which count from 1.
constexpr uint64_t kAllPositionBits = 48;
constexpr uint64_t kOnePositionBits = 6;
constexpr uint64_t kLastDimension = 7;

constinit std::atomic<bool> are_counters_fixed{
    false};  // definitions must precede the first look-up
constinit std::atomic<uint64_t> profile_count{0};

// Counting can be configured after start-up, and so by any thread.
bool has_hardware_service(Context& context, uint32_t bits) {
  return (std::atomic_ref(context.hardware_services).load() & bits) != 0;
}

rocprofiler_status_t add_hardware_service(Context& context, uint32_t bit) {
  std::atomic_ref(context.hardware_services) |= bit;
  static constinit std::atomic<bool> has_warned{false};
  const auto is_gpu = [](auto* agent) { return agent->type == ROCPROFILER_AGENT_TYPE_GPU; };
  if (std::ranges::any_of(agents(), is_gpu) && !has_warned.exchange(true)) {
    warn({"the tool ", context.tool->name(), " asks for ",
          (bit & kAnyCounting) != 0 ? "GPU counters" : "a GPU thread trace",
          " and will get nothing: counter collection and thread trace are not implemented"});
  }
  return ROCPROFILER_STATUS_SUCCESS;
}

// Returns false if the context counts that agent already.
bool add_counted_agent(const Context& context, rocprofiler_agent_id_t agent) {
  static constinit Registry<std::atomic<bool>> counted;  // by agent, and the context's number
  auto* entry = counted.find_or_add(agent.handle, std::to_string(context.index));
  return entry != nullptr && !entry->value.exchange(true);
}

rocprofiler_status_t after_counter_look_up(rocprofiler_status_t status) {
  are_counters_fixed = true;
  return status;
}

// `arguments` is the caller's verdict on the rest of them, which counts last.
rocprofiler_status_t add_dispatch_counting(rocprofiler_context_id_t id,
                                           rocprofiler_status_t arguments) {
  Context* context = find_context(id);
  if (context == nullptr) return ROCPROFILER_STATUS_ERROR_CONTEXT_INVALID;
  if (has_hardware_service(*context, kDeviceCounting)) {
    return ROCPROFILER_STATUS_ERROR_AGENT_DISPATCH_CONFLICT;
  }
  if (arguments != ROCPROFILER_STATUS_SUCCESS) return arguments;
  return add_hardware_service(*context, kDispatchCounting);
}

bool are_valid_for_thread_trace(const rocprofiler_att_parameter_t* parameters, size_t count,
                                bool can_serialize) {
  if (parameters == nullptr && count != 0) return false;
  std::array<const uint64_t*, ROCPROFILER_ATT_PARAMETER_LAST> last_given{};
  for (const rocprofiler_att_parameter_t& parameter : std::span(parameters, count)) {
    if (number_of(parameter.type) >= last_given.size()) return false;
    last_given[parameter.type] = &parameter.value;
  }
  const auto is_within = [&](size_t type, uint64_t least, uint64_t most) {
    return last_given[type] == nullptr || (least <= *last_given[type] && *last_given[type] <= most);
  };
  return is_within(ROCPROFILER_ATT_PARAMETER_TARGET_CU, 0, 15) &&
         is_within(ROCPROFILER_ATT_PARAMETER_SHADER_ENGINE_MASK, 1, UINT64_MAX) &&
         is_within(ROCPROFILER_ATT_PARAMETER_BUFFER_SIZE, 256 << 10, INT32_MAX) &&
         is_within(ROCPROFILER_ATT_PARAMETER_SIMD_SELECT, 0, 15) &&
         (can_serialize || is_within(ROCPROFILER_ATT_PARAMETER_SERIALIZE_ALL, 0, 0));
}

bool is_pc_sampling_asked_for() { return is_switched_on("ROCPROFILER_PC_SAMPLING_BETA_ENABLED"); }

}  // namespace

bool conflicts_with_active_context(Context& context) {
  return has_hardware_service(context, kDispatchCounting) &&
         std::ranges::any_of(contexts(), [&context](Context* other) {
           return other != &context && other->has(Context::kActive) &&
                  has_hardware_service(*other, kDispatchCounting);
         });
}

}  // namespace furrow::sdk

using namespace furrow::sdk;

rocprofiler_status_t rocprofiler_query_record_counter_id(rocprofiler_counter_instance_id_t id,
                                                         rocprofiler_counter_id_t* counter_id) {
  if (counter_id == nullptr) return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  counter_id->handle = id >> kAllPositionBits;
  return ROCPROFILER_STATUS_SUCCESS;
}

rocprofiler_status_t rocprofiler_query_record_dimension_position(
    rocprofiler_counter_instance_id_t id, rocprofiler_counter_dimension_id_t dim, size_t* pos) {
  if (pos == nullptr) return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  if (dim > kLastDimension) return ROCPROFILER_STATUS_ERROR_DIM_NOT_FOUND;
  *pos = dim == 0 ? id % (uint64_t{1} << kAllPositionBits)
                  : (id >> (dim - 1) * kOnePositionBits) % (uint64_t{1} << kOnePositionBits);
  return ROCPROFILER_STATUS_SUCCESS;
}

rocprofiler_status_t rocprofiler_load_counter_definition(const char* yaml, size_t size,
                                                         rocprofiler_counter_flag_t /*flags*/) {
  if (yaml == nullptr && size != 0) return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  return are_counters_fixed ? ROCPROFILER_STATUS_ERROR : ROCPROFILER_STATUS_SUCCESS;
}

rocprofiler_status_t rocprofiler_iterate_agent_supported_counters(
    rocprofiler_agent_id_t agent_id, rocprofiler_available_counters_cb_t cb, void* /*user_data*/) {
  if (find_agent(agent_id) == nullptr) return ROCPROFILER_STATUS_ERROR_AGENT_NOT_FOUND;
  if (cb == nullptr) return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  return after_counter_look_up(ROCPROFILER_STATUS_ERROR_AGENT_ARCH_NOT_SUPPORTED);
}

rocprofiler_status_t rocprofiler_iterate_counter_dimensions(
    rocprofiler_counter_id_t /*id*/, rocprofiler_available_dimensions_cb_t info_cb,
    void* /*user_data*/) {
  if (info_cb == nullptr) return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  return after_counter_look_up(ROCPROFILER_STATUS_ERROR_COUNTER_NOT_FOUND);
}

rocprofiler_status_t rocprofiler_query_counter_info(rocprofiler_counter_id_t /*counter_id*/,
                                                    rocprofiler_counter_info_version_id_t version,
                                                    void* info) {
  if (number_of(version) != ROCPROFILER_COUNTER_INFO_VERSION_0) {
    return ROCPROFILER_STATUS_ERROR_INCOMPATIBLE_ABI;
  }
  if (info == nullptr) return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  return after_counter_look_up(ROCPROFILER_STATUS_ERROR_COUNTER_NOT_FOUND);
}

rocprofiler_status_t rocprofiler_query_counter_instance_count(
    rocprofiler_agent_id_t /*agent_id*/, rocprofiler_counter_id_t /*counter_id*/,
    size_t* instance_count) {
  if (instance_count == nullptr) return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  *instance_count = 0;
  return after_counter_look_up(ROCPROFILER_STATUS_ERROR_COUNTER_NOT_FOUND);
}

rocprofiler_status_t rocprofiler_create_profile_config(rocprofiler_agent_id_t agent_id,
                                                       rocprofiler_counter_id_t* counters_list,
                                                       size_t counters_count,
                                                       rocprofiler_profile_config_id_t* config_id) {
  if (find_agent(agent_id) == nullptr) return ROCPROFILER_STATUS_ERROR_AGENT_NOT_FOUND;
  if (config_id == nullptr || (counters_list == nullptr && counters_count != 0)) {
    return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  }
  if (counters_count != 0) return after_counter_look_up(ROCPROFILER_STATUS_ERROR_COUNTER_NOT_FOUND);
  config_id->handle = ++profile_count;
  return after_counter_look_up(ROCPROFILER_STATUS_SUCCESS);
}

rocprofiler_status_t rocprofiler_destroy_profile_config(
    rocprofiler_profile_config_id_t /*config_id*/) {
  return ROCPROFILER_STATUS_SUCCESS;
}

rocprofiler_status_t rocprofiler_configure_device_counting_service(
    rocprofiler_context_id_t context_id, rocprofiler_buffer_id_t buffer_id,
    rocprofiler_agent_id_t agent_id, rocprofiler_device_counting_service_callback_t cb,
    void* /*user_data*/) {
  Context* context = find_context(context_id);
  if (context == nullptr) return ROCPROFILER_STATUS_ERROR_CONTEXT_INVALID;
  if (has_hardware_service(*context, kDispatchCounting)) {
    return ROCPROFILER_STATUS_ERROR_AGENT_DISPATCH_CONFLICT;
  }
  // With no buffer, the tool takes its records from each sample.
  if (buffer_id.handle != 0 && find_buffer(buffer_id) == nullptr) {
    return ROCPROFILER_STATUS_ERROR_BUFFER_NOT_FOUND;
  }
  if (find_agent(agent_id) == nullptr) return ROCPROFILER_STATUS_ERROR_AGENT_NOT_FOUND;
  if (cb == nullptr || !add_counted_agent(*context, agent_id)) {
    return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  }
  return add_hardware_service(*context, kDeviceCounting);
}

rocprofiler_status_t rocprofiler_sample_device_counting_service(
    rocprofiler_context_id_t context_id, rocprofiler_user_data_t /*user_data*/,
    rocprofiler_counter_flag_t flags, rocprofiler_record_counter_t* output_records,
    size_t* rec_count) {
  if (context_id.handle == ROCPROFILER_CONTEXT_NONE.handle) {
    return ROCPROFILER_STATUS_ERROR_CONTEXT_NOT_FOUND;
  }
  if (end_stage() != kNotYet) return ROCPROFILER_STATUS_ERROR_FINALIZED;
  Context* context = find_context(context_id);
  if (context == nullptr || !context->has(Context::kActive)) {
    return ROCPROFILER_STATUS_ERROR_CONTEXT_NOT_STARTED;
  }
  if (output_records != nullptr) {
    if (rec_count == nullptr || (number_of(flags) & ROCPROFILER_COUNTER_FLAG_ASYNC) != 0) {
      return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
    }
    if (*rec_count == 0) return ROCPROFILER_STATUS_ERROR_OUT_OF_RESOURCES;
  }
  // The plain error is the interface's answer until the HSA runtime has started.
  return has_hardware_service(*context, kDeviceCounting) ? ROCPROFILER_STATUS_ERROR
                                                         : ROCPROFILER_STATUS_ERROR_CONTEXT_INVALID;
}

rocprofiler_status_t rocprofiler_configure_buffered_dispatch_counting_service(
    rocprofiler_context_id_t context_id, rocprofiler_buffer_id_t buffer_id,
    rocprofiler_dispatch_counting_service_callback_t callback, void* /*callback_data_args*/) {
  rocprofiler_status_t arguments = ROCPROFILER_STATUS_SUCCESS;
  if (callback == nullptr || buffer_id.handle == 0) {
    arguments = ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  } else if (find_buffer(buffer_id) == nullptr) {
    arguments = ROCPROFILER_STATUS_ERROR_BUFFER_NOT_FOUND;
  }
  return add_dispatch_counting(context_id, arguments);
}

rocprofiler_status_t rocprofiler_configure_callback_dispatch_counting_service(
    rocprofiler_context_id_t context_id,
    rocprofiler_dispatch_counting_service_callback_t dispatch_callback,
    void* /*dispatch_callback_args*/,
    rocprofiler_profile_counting_record_callback_t record_callback,
    void* /*record_callback_args*/) {
  return add_dispatch_counting(context_id,
                               dispatch_callback == nullptr || record_callback == nullptr
                                   ? ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT
                                   : ROCPROFILER_STATUS_SUCCESS);
}

rocprofiler_status_t rocprofiler_query_pc_sampling_agent_configurations(
    rocprofiler_agent_id_t agent_id, rocprofiler_available_pc_sampling_configurations_cb_t cb,
    void* /*user_data*/) {
  if (!is_pc_sampling_asked_for()) return ROCPROFILER_STATUS_ERROR_NOT_IMPLEMENTED;
  if (find_agent(agent_id) == nullptr) return ROCPROFILER_STATUS_ERROR_AGENT_NOT_FOUND;
  if (cb == nullptr) return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  return ROCPROFILER_STATUS_ERROR_NOT_AVAILABLE;
}

rocprofiler_status_t rocprofiler_configure_pc_sampling_service(
    rocprofiler_context_id_t context_id, rocprofiler_agent_id_t agent_id,
    rocprofiler_pc_sampling_method_t /*method*/, rocprofiler_pc_sampling_unit_t /*unit*/,
    uint64_t /*interval*/, rocprofiler_buffer_id_t buffer_id, int /*flags*/) {
  if (!is_pc_sampling_asked_for()) return ROCPROFILER_STATUS_ERROR_NOT_IMPLEMENTED;
  if (start_stage() != kUnderWay) return ROCPROFILER_STATUS_ERROR_CONFIGURATION_LOCKED;
  if (find_agent(agent_id) == nullptr) return ROCPROFILER_STATUS_ERROR_AGENT_NOT_FOUND;
  Context* context = find_context(context_id);
  if (context == nullptr) return ROCPROFILER_STATUS_ERROR_CONTEXT_NOT_FOUND;
  if (find_buffer(buffer_id) == nullptr) return ROCPROFILER_STATUS_ERROR_BUFFER_NOT_FOUND;
  return has_hardware_service(*context, kAnyCounting) ? ROCPROFILER_STATUS_ERROR_CONTEXT_CONFLICT
                                                      : ROCPROFILER_STATUS_ERROR_NOT_AVAILABLE;
}

rocprofiler_status_t rocprofiler_configure_agent_thread_trace_service(
    rocprofiler_context_id_t context_id, rocprofiler_att_parameter_t* parameters,
    size_t num_parameters, rocprofiler_agent_id_t agent_id,
    rocprofiler_att_shader_data_callback_t shader_callback,
    rocprofiler_user_data_t /*callback_userdata*/) {
  if (start_stage() != kUnderWay) return ROCPROFILER_STATUS_ERROR_CONFIGURATION_LOCKED;
  Context* context = find_context(context_id);
  if (context == nullptr) return ROCPROFILER_STATUS_ERROR_CONTEXT_NOT_FOUND;
  if (has_hardware_service(*context, kDispatchThreadTrace)) {
    return ROCPROFILER_STATUS_ERROR_CONTEXT_INVALID;
  }
  if (shader_callback == nullptr ||
      !are_valid_for_thread_trace(parameters, num_parameters, /*can_serialize=*/false)) {
    return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  }
  if (find_agent(agent_id) == nullptr) return ROCPROFILER_STATUS_ERROR_AGENT_NOT_FOUND;
  return add_hardware_service(*context, kAgentThreadTrace);
}

rocprofiler_status_t rocprofiler_configure_dispatch_thread_trace_service(
    rocprofiler_context_id_t context_id, rocprofiler_att_parameter_t* parameters,
    size_t num_parameters, rocprofiler_att_dispatch_callback_t dispatch_callback,
    rocprofiler_att_shader_data_callback_t shader_callback, void* /*callback_userdata*/) {
  if (start_stage() != kUnderWay) return ROCPROFILER_STATUS_ERROR_CONFIGURATION_LOCKED;
  Context* context = find_context(context_id);
  if (context == nullptr) return ROCPROFILER_STATUS_ERROR_CONTEXT_NOT_FOUND;
  if (has_hardware_service(*context, kDispatchThreadTrace)) {
    return ROCPROFILER_STATUS_ERROR_SERVICE_ALREADY_CONFIGURED;
  }
  if (has_hardware_service(*context, kAgentThreadTrace)) {
    return ROCPROFILER_STATUS_ERROR_CONTEXT_INVALID;
  }
  if (dispatch_callback == nullptr || shader_callback == nullptr ||
      !are_valid_for_thread_trace(parameters, num_parameters, /*can_serialize=*/true)) {
    return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  }
  return add_hardware_service(*context, kDispatchThreadTrace);
}
