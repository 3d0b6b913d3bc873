// The exported functions. They go through dispatch tables, which the SDK and its tools may change.

#include <rocprofiler-sdk-roctx/api_trace.h>

#include <atomic>

#include "common/model/sdk_link.h"
#include "inprocess/recorder/sdk_loader.h"
#include "inprocess/sources/roctx/calls.h"
#include "inprocess/support/mutex.h"
#include "inprocess/support/warning.h"

namespace furrow::roctx {
namespace {

namespace gate = recorder::gate;

struct Tables {
  roctxCoreApiTable_t core{sizeof core, mark, push_bypassing_tools, pop_bypassing_tools,
                           start,       stop, get_thread_id};
  roctxControlApiTable_t control{sizeof control, pause, resume};
  roctxNameApiTable_t name{sizeof name, name_thread, name_agent, name_device, name_stream};
};

alignas(64) constinit Tables dispatch;
constexpr Tables kPastTools;  // for calls that cannot wait while `dispatch` is being changed

constinit std::atomic<decltype(&rocprofiler_set_api_table)> hand_over{nullptr};
constinit std::atomic<decltype(&rocprofiler_furrow_start_tools)> start_tools{nullptr};
constinit Mutex handing_over;
[[gnu::tls_model("initial-exec")]] constinit thread_local bool this_thread_looks = false;
[[gnu::tls_model("initial-exec")]] constinit thread_local bool this_thread_hands_over = false;

// In a child, where the thread that was handing the tables over is no more.
void undo_half_done_hand_over() {
  if (this_thread_hands_over) return;
  if (handing_over.try_lock()) {
    handing_over.unlock();
    return;
  }
  handing_over = {};
  if ((gate::listeners(kDomain) & gate::kTools) == 0) dispatch = kPastTools;
}

// Under no lock: it waits for any dlopen, whose constructors may be calling ROCTx.
bool find_sdk() {
  if (hand_over != nullptr) return true;
  void* function = recorder::sdk_function("rocprofiler_set_api_table");
  if (function == nullptr) return false;
  pthread_atfork(nullptr, nullptr, undo_half_done_hand_over);  // only now: it slows every fork
  start_tools = reinterpret_cast<decltype(&rocprofiler_furrow_start_tools)>(
      recorder::sdk_function("rocprofiler_furrow_start_tools"));
  hand_over = reinterpret_cast<decltype(&rocprofiler_set_api_table)>(function);
  return true;
}

bool lock_in_time() {
  static constinit std::atomic<bool> gave_up{false};
  if (gave_up) return handing_over.try_lock();
  if (handing_over.lock_within(kToolStartTimeoutSeconds)) return true;
  if (!gave_up.exchange(true)) {
    warn(
        {"the tools are slow to take ROCTx's tables, or are waiting for a thread that calls ROCTx; "
         "they are not told of the calls made until they have them"});
  }
  return false;
}

// Returns false if the tools are not ready, and a later call is to try again.
bool hand_tables_to_sdk() {
  if (const auto start = start_tools.load(); start != nullptr && !start()) return false;
  if (!lock_in_time()) return false;
  if ((gate::listeners(kDomain) & gate::kTools) == 0) {
    std::array<void*, 3> tables = {&dispatch.core, &dispatch.control, &dispatch.name};
    this_thread_hands_over = true;
    hand_over.load()("roctx", ROCTX_VERSION, 0, tables.data(), tables.size());
    this_thread_hands_over = false;
    gate::raise(kDomain, gate::kTools);
  }
  handing_over.unlock();
  return true;
}

[[gnu::constructor]] void prepare_for_tools() {
  recorder::load_sdk_ahead_of_openmp();
  // Now, since the first call may be from a thread that a constructor waits for, inside dlopen.
  if (recorder::sdk_is_loaded()) find_sdk();
}

// On the first call and not at load, since tools need the program's constructors to have run. Other
// threads wait, so that tools miss nothing.
[[gnu::noinline]] const Tables& look_for_tools() {
  if (this_thread_looks) return this_thread_hands_over ? dispatch : kPastTools;
  const KeepErrno keep;
  this_thread_looks = true;
  const bool is_settled = !find_sdk() || hand_tables_to_sdk();
  this_thread_looks = false;
  if (!is_settled) return kPastTools;
  gate::lower(kDomain, gate::kToolsUnknown);
  return dispatch;
}

const Tables& tables() {
  if ((gate::listeners(kDomain) & gate::kToolsUnknown) != 0) [[unlikely]] {
    return look_for_tools();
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

void roctx_expect_tools() {
  find_sdk();
  gate::raise(kDomain, gate::kToolsUnknown);
}
