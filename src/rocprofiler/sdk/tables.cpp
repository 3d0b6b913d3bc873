#include "rocprofiler/sdk/tables.h"

#include <rocprofiler-sdk/buffer_tracing.h>
#include <rocprofiler-sdk/intercept_table.h>

#include <algorithm>

#include "common/model/sdk_link.h"
#include "common/support/keep_errno.h"
#include "inprocess/sources/amd/api/dispatch_table.h"
#include "inprocess/sources/amd/attach.h"
#include "inprocess/sources/amd/globals.h"
#include "inprocess/sources/amd/recorder.h"
#include "inprocess/support/mutex.h"
#include "rocprofiler/sdk/amd/call_kinds.h"
#include "rocprofiler/sdk/discovery.h"
#include "rocprofiler/sdk/event.h"
#include "rocprofiler/sdk/marker.h"

namespace furrow::sdk {
namespace {

struct Runtime {
  std::string_view name;
  rocprofiler_runtime_initialization_operation_t announcement;
  rocprofiler_intercept_table_t first_table;  // any others have the next bits
  size_t table_count;
  std::optional<amd::Table> calls;  // none for ROCTx, which is another source
};

#define FURROW_RUNTIME(name, announcement, table, table_count, calls)                     \
  Runtime {                                                                               \
    name, ROCPROFILER_RUNTIME_INITIALIZATION_##announcement, ROCPROFILER_##table##_TABLE, \
        table_count, calls                                                                \
  }
constexpr std::array kRuntimes = {
    FURROW_RUNTIME("roctx", MARKER, MARKER_CORE, 3, std::nullopt),
    FURROW_RUNTIME("hsa", HSA, HSA, 1, amd::Table::kHsaCore),
    FURROW_RUNTIME("hip", HIP, HIP_RUNTIME, 1, amd::Table::kHipRuntime),
    FURROW_RUNTIME("hip_compiler", NONE, HIP_COMPILER, 1, amd::Table::kHipCompiler),
    FURROW_RUNTIME("rccl", RCCL, RCCL, 1, amd::Table::kRccl),
    FURROW_RUNTIME("rocdecode", ROCDECODE, ROCDECODE, 1, amd::Table::kRocDecode),
};
#undef FURROW_RUNTIME

struct Arrival {
  const Runtime* runtime;
  uint64_t version;
  uint64_t instance;
  std::vector<void*> tables;
};

struct Interceptor {
  rocprofiler_intercept_library_cb_t callback;
  int tables;
  void* data;
  const Tool* tool;
};

void report_start(const Arrival& arrival) {
  const int32_t operation = arrival.runtime->announcement;
  const Route& route = route_of(kRuntimeStart, operation);
  if (operation == ROCPROFILER_RUNTIME_INITIALIZATION_NONE ||
      route.shape() == Route::Shape::kNobody)
    return;

  Thread& thread = Thread::current();
  const Thread::ToolScope in_tools(thread);
  Event event(thread, kRuntimeStart, operation, FURROW_ROOM_FOR(route));
  rocprofiler_callback_tracing_runtime_initialization_data_t payload{
      sizeof payload, arrival.version, arrival.instance};
  rocprofiler_buffer_tracing_runtime_initialization_record_t record{};
  record.timestamp = thread.clock.now();
  record.version = arrival.version;
  record.instance = arrival.instance;
  event.store(record);
  event.call(ROCPROFILER_CALLBACK_PHASE_NONE,
             [&payload](const Tool& /*tool*/) { return &payload; });
}

void announce(Arrival& arrival) {
  std::vector<void*>& tables = arrival.tables;
  if (arrival.runtime->name == "roctx") {
    wrap_marker_tables(*static_cast<roctxCoreApiTable_t*>(tables[0]),
                       *static_cast<roctxControlApiTable_t*>(tables[1]),
                       *static_cast<roctxNameApiTable_t*>(tables[2]));
  } else {
    if (arrival.runtime->name == "hip_compiler") watch_host_functions(tables[0]);
    amd::trace_table(*arrival.runtime->calls, tables[0], arrival.instance);
  }
  report_start(arrival);

  for (size_t at = 0; at < tables.size(); ++at) {
    const int table = arrival.runtime->first_table << at;
    for (const auto& [callback, wanted, data, tool] : global<std::vector<Interceptor>>()) {
      if ((wanted != 0 && (wanted & table) == 0) || (tool != nullptr && tool->is_silenced))
        continue;
      callback(static_cast<rocprofiler_intercept_table_t>(table), arrival.version, arrival.instance,
               &tables[at], 1, data);
    }
  }
}

constinit ForkSafeMutex early_mutex;

bool keep_if_early(const Arrival& arrival) {
  const std::lock_guard lock(early_mutex);
  if (start_stage() == kDone) return false;
  global<std::vector<Arrival>>().push_back(arrival);
  return true;
}

std::vector<Arrival> take_early() {
  const std::lock_guard lock(early_mutex);
  return std::move(global<std::vector<Arrival>>());
}

void accept_tables(Arrival arrival, bool is_sent_for_tools) {
  const KeepErrno keep;
  amd::find_recorder();
  // With no tool in sight nothing is started, so that one can still be forced.
  const bool has_tools = (is_sent_for_tools && amd::recorder() == nullptr) ||
                         start_stage() != kNotYet || tools_are_in_sight();
  if (!has_tools || start_tools() || !keep_if_early(arrival)) announce(arrival);
}

}  // namespace

void announce_early_tables() {
  for (Arrival& arrival : take_early()) announce(arrival);
}

}  // namespace furrow::sdk

using namespace furrow::sdk;

void furrow::amd::consumer::take_table(Table table, uint64_t version, uint64_t instance,
                                       void* start) {
  accept_tables({std::ranges::find(kRuntimes, table, &Runtime::calls), version, instance, {start}},
                false);
}

bool furrow::amd::consumer::may_want(Table table) {
  return start_stage() == kDone ? is_routed(kCallKinds[index_of(table)].kind)
                                : tools_are_in_sight();
}

int rocprofiler_set_api_table(const char* name, uint64_t version, uint64_t instance, void** tables,
                              uint64_t table_count) {
  const auto* runtime = std::ranges::find(kRuntimes, name != nullptr ? name : "", &Runtime::name);
  if (runtime == kRuntimes.end() || tables == nullptr || table_count < runtime->table_count ||
      std::count(tables, tables + runtime->table_count, nullptr) != 0) {
    return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  }
  if (runtime->name != "hsa" || furrow::amd::register_hsa(tables[0])) {
    accept_tables({runtime, version, instance, std::vector(tables, tables + runtime->table_count)},
                  true);
  }
  return ROCPROFILER_STATUS_SUCCESS;
}

rocprofiler_status_t rocprofiler_at_intercept_table_registration(
    rocprofiler_intercept_library_cb_t callback, int libs, void* data) {
  if (start_stage() == kDone) return ROCPROFILER_STATUS_ERROR_CONFIGURATION_LOCKED;
  if (callback == nullptr) return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  furrow::global<std::vector<Interceptor>>().push_back(
      {callback, libs, data, tool_being_started()});
  return ROCPROFILER_STATUS_SUCCESS;
}
