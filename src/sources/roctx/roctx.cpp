// The exported functions. They go through dispatch tables, which the SDK and its tools may change.

#include <rocprofiler-sdk-roctx/api_trace.h>

#include <mutex>

#include "model/sdk_link.h"
#include "probe/sdk_loader.h"
#include "sources/roctx/calls.h"

namespace furrow::roctx {
namespace {

namespace gate = probe::gate;

struct Tables {
  roctxCoreApiTable_t core{sizeof core, mark, push_past_tools, pop_past_tools,
                           start,       stop, get_thread_id};
  roctxControlApiTable_t control{sizeof control, pause, resume};
  roctxNameApiTable_t name{sizeof name, name_thread, name_agent, name_device, name_stream};
};

alignas(64) constinit Tables dispatch;
constinit pthread_mutex_t looking = PTHREAD_MUTEX_INITIALIZER;
[[gnu::tls_model("initial-exec")]] constinit thread_local bool this_thread_looks = false;

void hand_tables_to_sdk() {
  const auto hand_over = reinterpret_cast<decltype(&rocprofiler_set_api_table)>(
      probe::sdk_function("rocprofiler_set_api_table"));
  if (hand_over == nullptr) return;
  std::array<void*, 3> tables = {&dispatch.core, &dispatch.control, &dispatch.name};
  hand_over("roctx", ROCTX_VERSION, 0, tables.data(), tables.size());
  gate::raise(kDomain, gate::kTools);
}

// On the first call and not at load, since tools need the program's constructors to have run. Other
// threads wait, so that tools miss nothing.
[[gnu::noinline]] void look_for_tools() {
  if (this_thread_looks) return;
  if (!probe::tools_are_possible()) {
    gate::lower(kDomain, gate::kToolsUnknown);
    return;
  }
  const ring::KeepErrno keep;
  this_thread_looks = true;
  pthread_mutex_lock(&looking);
  if ((gate::listeners(kDomain) & gate::kAnyTools) == gate::kToolsUnknown) hand_tables_to_sdk();
  gate::lower(kDomain, gate::kToolsUnknown);
  pthread_mutex_unlock(&looking);
  this_thread_looks = false;
}

const Tables& tables() {
  if ((gate::listeners(kDomain) & gate::kToolsUnknown) != 0) [[unlikely]] {
    look_for_tools();
  }
  return dispatch;
}

[[gnu::noinline]] int push_first(const char* message) {
  return tables().core.roctxRangePushA_fn(message);
}
[[gnu::noinline]] int pop_first() { return tables().core.roctxRangePop_fn(); }

}  // namespace
}  // namespace furrow::roctx

using namespace furrow::roctx;

// These two skip the tables where they can, and need no stack frame on any common path.

[[gnu::aligned(64)]] int roctxRangePushA(const char* message) {
  const uint32_t listeners = gate::listeners(kDomain);
  if (listeners <= gate::kRecorder) [[likely]] {
    return push(message, listeners);
  }
  if ((listeners & gate::kToolsUnknown) != 0) return push_first(message);
  return dispatch.core.roctxRangePushA_fn(message);
}

[[gnu::aligned(64)]] int roctxRangePop() {
  const uint32_t listeners = gate::listeners(kDomain);
  if (listeners <= gate::kRecorder) [[likely]] {
    return pop(listeners);
  }
  if ((listeners & gate::kToolsUnknown) != 0) return pop_first();
  return dispatch.core.roctxRangePop_fn();
}

void roctxMarkA(const char* message) { tables().core.roctxMarkA_fn(message); }
roctx_range_id_t roctxRangeStartA(const char* message) {
  return tables().core.roctxRangeStartA_fn(message);
}
void roctxRangeStop(roctx_range_id_t id) { tables().core.roctxRangeStop_fn(id); }
int roctxGetThreadId(roctx_thread_id_t* tid) { return tables().core.roctxGetThreadId_fn(tid); }
int roctxProfilerPause(roctx_thread_id_t tid) {
  return tables().control.roctxProfilerPause_fn(tid);
}
int roctxProfilerResume(roctx_thread_id_t tid) {
  return tables().control.roctxProfilerResume_fn(tid);
}
int roctxNameOsThread(const char* name) { return tables().name.roctxNameOsThread_fn(name); }

int roctxNameHsaAgent(const char* name, const hsa_agent_s* agent) {
  return tables().name.roctxNameHsaAgent_fn(name, agent);
}

int roctxNameHipDevice(const char* name, int device_id) {
  return tables().name.roctxNameHipDevice_fn(name, device_id);
}

int roctxNameHipStream(const char* name, const ihipStream_t* stream) {
  return tables().name.roctxNameHipStream_fn(name, stream);
}

void roctx_expect_tools() { gate::raise(kDomain, gate::kToolsUnknown); }
