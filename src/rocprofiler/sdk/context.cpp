#include "rocprofiler/sdk/context.h"

#include <rocprofiler-sdk/buffer_tracing.h>
#include <rocprofiler-sdk/context.h>

#include <algorithm>

#include "rocprofiler/kinds/enum_names.h"
#include "rocprofiler/sdk/buffer.h"
#include "rocprofiler/sdk/handle_table.h"

namespace furrow::sdk {
namespace {

constinit HandleTable<Context, 0x1000> context_table;

template <typename Enum, size_t kCount>
rocprofiler_status_t add_service(std::array<Service, kCount>& services, const Enum& kind,
                                 const rocprofiler_tracing_operation_t* operations, size_t count,
                                 Service service) {
  if (number_of(kind) == 0 || number_of(kind) >= kCount)
    return ROCPROFILER_STATUS_ERROR_KIND_NOT_FOUND;
  if (services[kind].is_configured()) return ROCPROFILER_STATUS_ERROR_SERVICE_ALREADY_CONFIGURED;
  if (!service.is_configured() || (operations == nullptr && count != 0)) {
    return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  }
  for (const rocprofiler_tracing_operation_t operation : std::span(operations, count)) {
    if (static_cast<size_t>(operation) >= operation_names(kind).size()) {
      return ROCPROFILER_STATUS_ERROR_OPERATION_NOT_FOUND;
    }
    service.operations.push_back(operation);
  }
  services[kind] = std::move(service);
  return ROCPROFILER_STATUS_SUCCESS;
}

rocprofiler_status_t tell_if(rocprofiler_context_id_t id, int* answer,
                             bool (*test)(const Context&)) {
  if (answer == nullptr) return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  const Context* context = find_context(id);
  *answer = context != nullptr && test(*context) ? 1 : 0;
  return context != nullptr ? ROCPROFILER_STATUS_SUCCESS
                            : ROCPROFILER_STATUS_ERROR_CONTEXT_NOT_FOUND;
}

}  // namespace

bool Service::covers(rocprofiler_tracing_operation_t operation) const {
  return is_configured() && (operations.empty() || std::ranges::count(operations, operation) != 0);
}

void Context::retire(uint32_t bit) {
  state |= bit;
  state &= ~kActive;
}

std::span<Context* const> contexts() { return context_table.all(); }

Context* find_context(rocprofiler_context_id_t id) { return context_table.find(id.handle); }

}  // namespace furrow::sdk

using namespace furrow::sdk;

rocprofiler_status_t rocprofiler_create_context(rocprofiler_context_id_t* context_id) {
  if (context_id == nullptr) return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  if (context_id->handle != 0) return ROCPROFILER_STATUS_ERROR_CONTEXT_ID_NOT_ZERO;
  *context_id = ROCPROFILER_CONTEXT_NONE;
  Tool* tool = tool_being_started();
  if (tool == nullptr) return ROCPROFILER_STATUS_ERROR_CONFIGURATION_LOCKED;

  const Context* context = context_table.add([tool](size_t index, uint64_t handle) {
    return new Context{.id = {handle},
                       .index = index,
                       .tool = tool,
                       .external_ids = {},
                       .called = {},
                       .buffered = {}};
  });
  if (context == nullptr) return ROCPROFILER_STATUS_ERROR_CONTEXT_ERROR;
  *context_id = context->id;
  return ROCPROFILER_STATUS_SUCCESS;
}

rocprofiler_status_t rocprofiler_start_context(rocprofiler_context_id_t context_id) {
  Context* context = find_context(context_id);
  if (context == nullptr) return ROCPROFILER_STATUS_ERROR_CONTEXT_NOT_FOUND;
  if (conflicts_with_active_context(*context)) return ROCPROFILER_STATUS_ERROR_CONTEXT_CONFLICT;
  uint32_t state = context->state;
  do {
    if ((state & Context::kStoppedForGood) != 0)
      return ROCPROFILER_STATUS_ERROR_CONFIGURATION_LOCKED;
  } while (!context->state.compare_exchange_weak(state, state | Context::kActive));
  return ROCPROFILER_STATUS_SUCCESS;
}

rocprofiler_status_t rocprofiler_stop_context(rocprofiler_context_id_t context_id) {
  Context* context = find_context(context_id);
  if (context == nullptr) return ROCPROFILER_STATUS_ERROR_CONTEXT_NOT_FOUND;
  const uint32_t before = context->state.fetch_and(~Context::kActive);
  // Finalisers stop their contexts, which by then have been stopped for them.
  return (before & (Context::kActive | Context::kStoppedForGood)) != 0
             ? ROCPROFILER_STATUS_SUCCESS
             : ROCPROFILER_STATUS_ERROR_CONTEXT_NOT_FOUND;
}

rocprofiler_status_t rocprofiler_context_is_active(rocprofiler_context_id_t context_id,
                                                   int* status) {
  return tell_if(context_id, status,
                 [](const Context& context) { return context.has(Context::kActive); });
}

rocprofiler_status_t rocprofiler_context_is_valid(rocprofiler_context_id_t context_id,
                                                  int* status) {
  return tell_if(context_id, status, [](const Context& /*context*/) { return true; });
}

rocprofiler_status_t rocprofiler_configure_callback_tracing_service(
    rocprofiler_context_id_t context_id, rocprofiler_callback_tracing_kind_t kind,
    const rocprofiler_tracing_operation_t* operations, size_t operations_count,
    rocprofiler_callback_tracing_cb_t callback, void* callback_args) {
  if (start_stage() != kUnderWay) return ROCPROFILER_STATUS_ERROR_CONFIGURATION_LOCKED;
  Context* context = find_context(context_id);
  if (context == nullptr) return ROCPROFILER_STATUS_ERROR_CONTEXT_NOT_FOUND;
  return add_service(context->called, kind, operations, operations_count,
                     {{}, callback, callback_args});
}

rocprofiler_status_t rocprofiler_configure_buffer_tracing_service(
    rocprofiler_context_id_t context_id, rocprofiler_buffer_tracing_kind_t kind,
    const rocprofiler_tracing_operation_t* operations, size_t operations_count,
    rocprofiler_buffer_id_t buffer_id) {
  if (start_stage() != kUnderWay) return ROCPROFILER_STATUS_ERROR_CONFIGURATION_LOCKED;
  Context* context = find_context(context_id);
  if (context == nullptr) return ROCPROFILER_STATUS_ERROR_CONTEXT_NOT_FOUND;
  Buffer* buffer = find_buffer(buffer_id);
  if (buffer == nullptr) return ROCPROFILER_STATUS_ERROR_BUFFER_NOT_FOUND;
  return add_service(context->buffered, kind, operations, operations_count,
                     {{}, nullptr, nullptr, buffer});
}
