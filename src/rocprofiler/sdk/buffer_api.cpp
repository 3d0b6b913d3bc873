// The process's buffers, and the functions that tools have for them.

#include <pthread.h>
#include <rocprofiler-sdk/internal_threading.h>

#include "rocprofiler/kinds/enum_names.h"
#include "rocprofiler/sdk/buffer.h"
#include "rocprofiler/sdk/callback_thread.h"
#include "rocprofiler/sdk/context.h"
#include "rocprofiler/sdk/handle_table.h"

namespace furrow::sdk {
namespace {

constinit HandleTable<Buffer, 0x2000> buffer_table;

template <void (Buffer::*kStep)()>
void for_each_buffer() {
  for (Buffer* buffer : buffers()) (buffer->*kStep)();
}

void watch_forks() {
  static constinit std::once_flag once;
  std::call_once(once, [] {
    pthread_atfork(for_each_buffer<&Buffer::lock_for_fork>,
                   for_each_buffer<&Buffer::unlock_in_parent>,
                   for_each_buffer<&Buffer::restart_in_child>);
  });
}

size_t in_whole_pages(size_t bytes) {
  constexpr size_t kPage = 4096;
  constexpr size_t kMostBytes = size_t{1} << 48;
  return (std::clamp<size_t>(bytes, 1, kMostBytes) + kPage - 1) / kPage * kPage;
}

}  // namespace

std::span<Buffer* const> buffers() { return buffer_table.all(); }

Buffer* find_buffer(rocprofiler_buffer_id_t id) {
  Buffer* buffer = buffer_table.find(id.handle);
  return buffer != nullptr && !buffer->is_destroyed() ? buffer : nullptr;
}

void flush_buffers_of(const Tool& tool) {
  for (Buffer* buffer : buffers()) {
    if (buffer->settings().tool == &tool) buffer->flush();
  }
}

}  // namespace furrow::sdk

using namespace furrow::sdk;

rocprofiler_status_t rocprofiler_create_buffer(rocprofiler_context_id_t context, size_t size,
                                               size_t watermark, rocprofiler_buffer_policy_t policy,
                                               rocprofiler_buffer_tracing_cb_t callback,
                                               void* callback_data,
                                               rocprofiler_buffer_id_t* buffer_id) {
  const Tool* tool = tool_being_started();
  if (tool == nullptr) return ROCPROFILER_STATUS_ERROR_CONFIGURATION_LOCKED;
  if (callback == nullptr || buffer_id == nullptr ||
      number_of(policy) >= ROCPROFILER_BUFFER_POLICY_LAST) {
    return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  }
  if (find_buffer(*buffer_id) != nullptr)
    return ROCPROFILER_STATUS_ERROR_SERVICE_ALREADY_CONFIGURED;
  if (find_context(context) == nullptr) return ROCPROFILER_STATUS_ERROR_CONTEXT_NOT_FOUND;
  CallbackThread* deliverer = CallbackThread::shared();
  if (deliverer == nullptr) return ROCPROFILER_STATUS_ERROR_OUT_OF_RESOURCES;

  watch_forks();
  const Buffer* buffer = buffer_table.add([&](size_t index, uint64_t handle) {
    return new Buffer(index,
                      {{handle},
                       context,
                       tool,
                       in_whole_pages(size),
                       watermark,
                       policy == ROCPROFILER_BUFFER_POLICY_LOSSLESS,
                       callback,
                       callback_data},
                      *deliverer);
  });
  if (buffer == nullptr) return ROCPROFILER_STATUS_ERROR_OUT_OF_RESOURCES;
  *buffer_id = buffer->settings().id;
  return ROCPROFILER_STATUS_SUCCESS;
}

rocprofiler_status_t rocprofiler_flush_buffer(rocprofiler_buffer_id_t buffer_id) {
  if (end_stage() == kDone) return ROCPROFILER_STATUS_ERROR_FINALIZED;
  Buffer* buffer = find_buffer(buffer_id);
  if (buffer == nullptr) return ROCPROFILER_STATUS_ERROR_BUFFER_NOT_FOUND;
  return buffer->flush() ? ROCPROFILER_STATUS_SUCCESS : ROCPROFILER_STATUS_ERROR_BUFFER_BUSY;
}

rocprofiler_status_t rocprofiler_destroy_buffer(rocprofiler_buffer_id_t buffer_id) {
  Buffer* buffer = find_buffer(buffer_id);
  if (buffer == nullptr) return ROCPROFILER_STATUS_ERROR_BUFFER_NOT_FOUND;
  return buffer->destroy() ? ROCPROFILER_STATUS_SUCCESS : ROCPROFILER_STATUS_ERROR_BUFFER_BUSY;
}

rocprofiler_status_t rocprofiler_assign_callback_thread(
    rocprofiler_buffer_id_t buffer_id, rocprofiler_callback_thread_t cb_thread_id) {
  if (start_stage() == kDone) return ROCPROFILER_STATUS_ERROR_CONFIGURATION_LOCKED;
  CallbackThread* thread = CallbackThread::find(cb_thread_id);
  if (thread == nullptr) return ROCPROFILER_STATUS_ERROR_THREAD_NOT_FOUND;
  Buffer* buffer = find_buffer(buffer_id);
  if (buffer == nullptr) return ROCPROFILER_STATUS_ERROR_BUFFER_NOT_FOUND;
  buffer->assign(*thread);
  return ROCPROFILER_STATUS_SUCCESS;
}
