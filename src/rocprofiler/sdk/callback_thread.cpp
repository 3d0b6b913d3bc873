#include "rocprofiler/sdk/callback_thread.h"

#include <pthread.h>

#include "inprocess/support/warning.h"
#include "rocprofiler/sdk/buffer.h"
#include "rocprofiler/sdk/handle_table.h"

namespace furrow::sdk {
namespace {

constinit HandleTable<CallbackThread, 0> callback_threads;

}  // namespace

void CallbackThread::serve(const std::atomic<bool>& should_stop) {
  constexpr int kIdleRoundsBeforeSleep = 3;
  pthread_setname_np(pthread_self(), "furrow-buffers");
  Thread& thread = Thread::current();
  thread.delivers_buffers = true;

  for (int idle_rounds = kIdleRoundsBeforeSleep; !should_stop;) {
    // Lowered before the last look, so that whoever finds it raised will be seen.
    const bool watching = idle_rounds < kIdleRoundsBeforeSleep;
    is_watching_ = watching;
    bool delivered = false;
    for (Buffer* buffer : buffers()) {
      if (buffer->deliverer() == this) delivered = buffer->deliver(thread) || delivered;
    }
    idle_rounds = delivered ? 0 : std::min(idle_rounds + 1, kIdleRoundsBeforeSleep);
    if (delivered) is_watching_ = true;
    if (watching || delivered) {
      bell_.sleep(1);
    } else if (!bell_.sleep(kIdleCheckMs)) {
      exit_if_no_others_are_left();
    }
  }
}

// The callback will never return, and may hold its tool's locks, so that tool is not called back
// again. A new thread takes over the other tools' buffers.
void CallbackThread::leave_from_callback() {
  Thread& thread = Thread::current();
  if (thread.delivering != nullptr) {
    const Tool& tool = *thread.delivering->settings().tool;
    size_t lost = 0;
    for (Buffer* buffer : buffers()) {
      if (buffer->settings().tool == &tool) lost += buffer->abandon(thread);
    }
    warn({"the tool ", tool.name(), " exited from a buffer's callback, so it loses the ",
          std::to_string(lost), " records that were waiting, and any later ones"});
  }
  thread.delivering = nullptr;
  thread.delivers_buffers = false;
  is_running_ = false;
  wake(Urgency::kNow);
}

void CallbackThread::wake(Urgency urgency) {
  if (!is_running_ && !is_running_.exchange(true) && !start_thread()) {
    warn({"a thread for the tools' buffers could not be started, so they are discarded"});
    for (Buffer* buffer : buffers()) {
      if (buffer->deliverer() == this) buffer->destroy();
    }
  }
  if (urgency == Urgency::kNow || !is_watching_) bell_.ring();
}

CallbackThread* CallbackThread::create(rocprofiler_callback_thread_t& id) {
  static constinit std::once_flag once;
  std::call_once(once, [] {
    pthread_atfork(nullptr, nullptr, [] {
      for (CallbackThread* thread : callback_threads.all()) new (thread) CallbackThread;
    });
  });
  // Started outside the table's lock, since that calls tools.
  auto* thread = new CallbackThread;
  thread->is_running_ = true;
  if (!thread->start_thread()) {
    delete thread;
    return nullptr;
  }
  return callback_threads.add([&](size_t /*index*/, uint64_t handle) {
    id = {handle};
    return thread;
  });
}

CallbackThread* CallbackThread::shared() {
  rocprofiler_callback_thread_t id{0};
  CallbackThread* thread = find(id);
  return thread != nullptr ? thread : create(id);
}

CallbackThread* CallbackThread::find(rocprofiler_callback_thread_t id) {
  return callback_threads.find(id.handle);
}

}  // namespace furrow::sdk

using namespace furrow::sdk;

rocprofiler_status_t rocprofiler_create_callback_thread(
    rocprofiler_callback_thread_t* cb_thread_id) {
  if (start_stage() == kDone) return ROCPROFILER_STATUS_ERROR_CONFIGURATION_LOCKED;
  if (cb_thread_id == nullptr) return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  return CallbackThread::shared() != nullptr && CallbackThread::create(*cb_thread_id) != nullptr
             ? ROCPROFILER_STATUS_SUCCESS
             : ROCPROFILER_STATUS_ERROR_OUT_OF_RESOURCES;
}
