#include "sdk/callback_thread.h"

#include <pthread.h>

#include <csignal>

#include "sdk/buffer.h"
#include "sdk/fork_safe_mutex.h"
#include "sdk/handle_table.h"
#include "sdk/lasting.h"
#include "sdk/message.h"

namespace furrow::sdk {
namespace {

struct ThreadWatcher {
  rocprofiler_internal_thread_library_cb_t before;
  rocprofiler_internal_thread_library_cb_t after;
  void* data;
};

constinit HandleTable<CallbackThread, 0> callback_threads;
constinit ForkSafeMutex watchers_mutex;

std::vector<ThreadWatcher> thread_watchers() {
  const std::lock_guard lock(watchers_mutex);
  return lasting<std::vector<ThreadWatcher>>();
}

// With every signal blocked, since those are the program's.
bool spawn(void* (*body)(void*), void* argument) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  const bool started = pthread_create(&thread, nullptr, body, argument) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (started) pthread_detach(thread);
  return started;
}

}  // namespace

bool CallbackThread::start() {
  const std::vector<ThreadWatcher> watchers = thread_watchers();
  for (const ThreadWatcher& watcher : watchers) {
    if (watcher.before != nullptr) watcher.before(ROCPROFILER_LIBRARY, watcher.data);
  }
  const bool started =
      spawn([](void* self) -> void* { static_cast<CallbackThread*>(self)->run(); }, this);
  for (const ThreadWatcher& watcher : watchers) {
    if (watcher.after != nullptr) watcher.after(ROCPROFILER_LIBRARY, watcher.data);
  }
  return started;
}

void CallbackThread::run() {
  constexpr int kIdleRoundsBeforeSleep = 3;
  constexpr long kForEverMs = 1L << 40;
  pthread_setname_np(pthread_self(), "furrow-buffers");
  Thread& thread = Thread::current();
  thread.delivers_buffers = true;

  for (int idle_rounds = kIdleRoundsBeforeSleep;;) {
    // Lowered before the last look, so that whoever finds it raised will be seen.
    const bool watching = idle_rounds < kIdleRoundsBeforeSleep;
    is_watching_ = watching;
    bool delivered = false;
    for (Buffer* buffer : buffers()) {
      if (buffer->deliverer() == this) delivered = buffer->deliver(thread) || delivered;
    }
    idle_rounds = delivered ? 0 : std::min(idle_rounds + 1, kIdleRoundsBeforeSleep);
    if (delivered) is_watching_ = true;
    bell_.sleep(watching || delivered ? 1 : kForEverMs);
  }
}

void CallbackThread::wake(Urgency urgency) {
  if (!is_running_ && !is_running_.exchange(true) && !start()) {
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
  if (!thread->start()) {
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

rocprofiler_status_t rocprofiler_at_internal_thread_create(
    rocprofiler_internal_thread_library_cb_t precreate,
    rocprofiler_internal_thread_library_cb_t postcreate, int libs, void* data) {
  // No other library reports its threads.
  if (libs == 0 || (libs & ROCPROFILER_LIBRARY) != 0) {
    const std::lock_guard lock(watchers_mutex);
    lasting<std::vector<ThreadWatcher>>().push_back({precreate, postcreate, data});
  }
  return ROCPROFILER_STATUS_SUCCESS;
}
