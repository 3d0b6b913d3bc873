#include "rocprofiler/sdk/external_ids.h"

#include <mutex>

#include "common/support/keep_errno.h"
#include "inprocess/support/mutex.h"
#include "inprocess/support/system.h"
#include "rocprofiler/kinds/enum_names.h"
#include "rocprofiler/sdk/context.h"

namespace furrow::sdk {
namespace {

constinit ForkSafeMutex stacks_mutex;

// Ids grow from the process's own, until they wrap.
bool can_be_our_thread(uint64_t tid) {
  if (tid == Thread::current().id) return true;
  const KeepErrno keep;
  const uint32_t pid = process_id();
  return tid >= pid || (tid != 0 && !thread_is_gone(pid, static_cast<uint32_t>(tid)));
}

}  // namespace

void ExternalIds::push(uint64_t tid, uint64_t value) {
  const std::lock_guard lock(stacks_mutex);
  const auto [entry, is_new] = stacks.try_emplace(tid);
  ExternalIdStack& stack = entry->second;
  stack.values.push_back(value);
  stack.top.store(value, std::memory_order_relaxed);
  stack.has_top.store(true, std::memory_order_release);
  if (!is_new) return;
  if (tid == process_id()) of_main_thread = &stack;
  ++generation;
}

uint64_t ExternalIds::pop(uint64_t tid) {
  const std::lock_guard lock(stacks_mutex);
  const auto entry = stacks.find(tid);
  if (entry == stacks.end() || entry->second.values.empty()) return 0;
  ExternalIdStack& stack = entry->second;
  const uint64_t popped = stack.values.back();
  stack.values.pop_back();
  if (stack.values.empty()) {
    stack.has_top.store(false, std::memory_order_relaxed);
  } else {
    stack.top.store(stack.values.back(), std::memory_order_relaxed);
  }
  return popped;
}

uint64_t ExternalIds::pushed(Thread& thread, size_t context_index) {
  if (context_index >= thread.external_ids.size()) thread.external_ids.resize(context_index + 1);
  Thread::KnownStack& known = thread.external_ids[context_index];
  if (known.stack == nullptr && known.generation != generation) {
    const std::lock_guard lock(stacks_mutex);
    const auto entry = stacks.find(thread.id);
    known = {entry != stacks.end() ? &entry->second : nullptr, generation};
  }
  for (const ExternalIdStack* stack : {known.stack, of_main_thread.load()}) {
    if (stack != nullptr && stack->has_top.load(std::memory_order_acquire)) {
      return stack->top.load(std::memory_order_relaxed);
    }
  }
  return 0;
}

}  // namespace furrow::sdk

using namespace furrow::sdk;

rocprofiler_status_t rocprofiler_configure_external_correlation_id_request_service(
    rocprofiler_context_id_t context_id,
    const rocprofiler_external_correlation_id_request_kind_t* kinds, size_t kinds_count,
    rocprofiler_external_correlation_id_request_cb_t callback, void* callback_args) {
  Context* context = find_context(context_id);
  if (context == nullptr) return ROCPROFILER_STATUS_ERROR_CONTEXT_NOT_FOUND;
  if (callback == nullptr || (kinds != nullptr && kinds_count == 0)) {
    return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  }
  const std::lock_guard lock(stacks_mutex);
  ExternalIds& ids = context->external_ids;
  if (ids.request != nullptr) return ROCPROFILER_STATUS_ERROR_SERVICE_ALREADY_CONFIGURED;

  uint32_t wanted = kinds == nullptr ? ~(1U << ROCPROFILER_EXTERNAL_CORRELATION_REQUEST_NONE) : 0;
  for (size_t at = 0; kinds != nullptr && at < kinds_count; ++at) {
    const uint32_t kind = number_of(kinds[at]);
    if (kind == ROCPROFILER_EXTERNAL_CORRELATION_REQUEST_NONE ||
        kind >= ROCPROFILER_EXTERNAL_CORRELATION_REQUEST_LAST) {
      return ROCPROFILER_STATUS_ERROR_KIND_NOT_FOUND;
    }
    wanted |= 1U << kind;
  }
  ids.request = callback;
  ids.request_data = callback_args;
  ids.requested_kinds = wanted;
  context->state |= Context::kHasExternalIds;
  return ROCPROFILER_STATUS_SUCCESS;
}

rocprofiler_status_t rocprofiler_push_external_correlation_id(
    rocprofiler_context_id_t context, rocprofiler_thread_id_t tid,
    rocprofiler_user_data_t external_correlation_id) {
  if (!can_be_our_thread(tid)) return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  Context* found = find_context(context);
  if (found == nullptr) return ROCPROFILER_STATUS_ERROR_CONTEXT_NOT_FOUND;
  found->external_ids.push(tid, external_correlation_id.value);
  if (!found->has(Context::kHasExternalIds)) found->state |= Context::kHasExternalIds;
  return ROCPROFILER_STATUS_SUCCESS;
}

rocprofiler_status_t rocprofiler_pop_external_correlation_id(
    rocprofiler_context_id_t context, rocprofiler_thread_id_t tid,
    rocprofiler_user_data_t* external_correlation_id) {
  if (!can_be_our_thread(tid)) return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  Context* found = find_context(context);
  if (found == nullptr) return ROCPROFILER_STATUS_ERROR_CONTEXT_NOT_FOUND;
  const uint64_t popped = found->external_ids.pop(tid);
  if (external_correlation_id != nullptr) external_correlation_id->value = popped;
  return ROCPROFILER_STATUS_SUCCESS;
}
