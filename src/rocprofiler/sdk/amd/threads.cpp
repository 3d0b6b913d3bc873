// Tells the tools that ask of each thread that Furrow starts.
#include <rocprofiler-sdk/internal_threading.h>

#include "inprocess/sources/amd/consumer.h"
#include "inprocess/sources/amd/globals.h"
#include "inprocess/support/mutex.h"
#include "inprocess/support/threads.h"

namespace furrow::sdk {
namespace {

struct ThreadWatcher {
  rocprofiler_internal_thread_library_cb_t before;
  rocprofiler_internal_thread_library_cb_t after;
  void* data;
};

constinit ForkSafeMutex watchers_mutex;

std::vector<ThreadWatcher> thread_watchers() {
  const std::lock_guard lock(watchers_mutex);
  return global<std::vector<ThreadWatcher>>();
}

}  // namespace
}  // namespace furrow::sdk

using namespace furrow::sdk;

bool furrow::amd::consumer::start_thread(void* (*body)(void*), void* argument) {
  const std::vector<ThreadWatcher> watchers = thread_watchers();
  for (const ThreadWatcher& watcher : watchers) {
    if (watcher.before != nullptr) watcher.before(ROCPROFILER_LIBRARY, watcher.data);
  }
  const bool started = start_own_thread(body, argument);
  for (const ThreadWatcher& watcher : watchers) {
    if (watcher.after != nullptr) watcher.after(ROCPROFILER_LIBRARY, watcher.data);
  }
  return started;
}

rocprofiler_status_t rocprofiler_at_internal_thread_create(
    rocprofiler_internal_thread_library_cb_t precreate,
    rocprofiler_internal_thread_library_cb_t postcreate, int libs, void* data) {
  // No other library reports its threads.
  if (libs == 0 || (libs & ROCPROFILER_LIBRARY) != 0) {
    const std::lock_guard lock(watchers_mutex);
    furrow::global<std::vector<ThreadWatcher>>().push_back({precreate, postcreate, data});
  }
  return ROCPROFILER_STATUS_SUCCESS;
}
