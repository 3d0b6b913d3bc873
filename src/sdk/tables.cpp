#include "sdk/tables.h"

#include <dlfcn.h>
#include <rocprofiler-sdk/buffer_tracing.h>
#include <rocprofiler-sdk/intercept_table.h>

#include <algorithm>
#include <climits>

#include "model/amd_runtimes.h"
#include "model/sdk_link.h"
#include "probe/loaded_library.h"
#include "ring/keep_errno.h"
#include "sdk/api/dispatch_table.h"
#include "sdk/api/hsa_tables.h"
#include "sdk/api/redirect.h"
#include "sdk/device/host_functions.h"
#include "sdk/discovery.h"
#include "sdk/event.h"
#include "sdk/fork_safe_mutex.h"
#include "sdk/lasting.h"
#include "sdk/marker.h"
#include "sdk/recorder.h"

namespace furrow::sdk {
namespace {

struct Runtime {
  std::string_view name;
  rocprofiler_runtime_initialization_operation_t announcement;
  rocprofiler_intercept_table_t first_table;  // any others have the next bits
  size_t table_count;
  std::optional<api::Table> calls;  // if it has one table, which starts with its size
};

#define FURROW_RUNTIME(name, announcement, table, table_count, calls)                     \
  Runtime {                                                                               \
    name, ROCPROFILER_RUNTIME_INITIALIZATION_##announcement, ROCPROFILER_##table##_TABLE, \
        table_count, calls                                                                \
  }
constexpr std::array kRuntimes = {
    FURROW_RUNTIME("roctx", MARKER, MARKER_CORE, 3, std::nullopt),
    FURROW_RUNTIME("hsa", HSA, HSA, 1, std::nullopt),
    FURROW_RUNTIME("hip", HIP, HIP_RUNTIME, 1, api::Table::kHipRuntime),
    FURROW_RUNTIME("hip_compiler", NONE, HIP_COMPILER, 1, api::Table::kHipCompiler),
    FURROW_RUNTIME("rccl", RCCL, RCCL, 1, api::Table::kRccl),
    FURROW_RUNTIME("rocdecode", ROCDECODE, ROCDECODE, 1, api::Table::kRocDecode),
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
  const Thread::Visit visit(thread);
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
  } else if (arrival.runtime->name == "hsa") {
    api::trace_hsa(tables[0]);
  } else {
    if (arrival.runtime->name == "hip_compiler") device::watch_host_functions(tables[0]);
    api::wrap_sized_table(*arrival.runtime->calls, tables[0], arrival.instance);
  }
  report_start(arrival);

  for (size_t at = 0; at < tables.size(); ++at) {
    const int table = arrival.runtime->first_table << at;
    for (const auto& [callback, wanted, data, tool] : lasting<std::vector<Interceptor>>()) {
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
  lasting<std::vector<Arrival>>().push_back(arrival);
  return true;
}

std::vector<Arrival> take_early() {
  const std::lock_guard lock(early_mutex);
  return std::move(lasting<std::vector<Arrival>>());
}

const Runtime* runtime_named(std::string_view name) {
  const auto* runtime = std::ranges::find(kRuntimes, name, &Runtime::name);
  return runtime != kRuntimes.end() ? runtime : nullptr;
}

void welcome(Arrival arrival, bool is_sent_for_tools) {
  const ring::KeepErrno keep;
  find_recorder();
  // With no tool in sight nothing is started, so that one can still be forced.
  const bool has_tools = (is_sent_for_tools && recorder() == nullptr) || start_stage() != kNotYet ||
                         tools_are_in_sight();
  if (!has_tools || start_tools() || !keep_if_early(arrival)) announce(arrival);
}

// HSA with no rocprofiler-register goes by this variable alone, which it reads in hsa_init.
void invite_hsa() {
  Dl_info self{};
  if (probe::path_of_loaded(kHsaLibrary) == nullptr ||
      dladdr(reinterpret_cast<void*>(&invite_hsa), &self) == 0) {
    return;
  }
  const char* tools = std::getenv(kHsaToolsVariable);
  const std::string_view listed = tools != nullptr ? tools : "";
  const std::string entrance =
      std::string(probe::folder_of(self.dli_fname)) + "../../" + kEntranceLibrary;
  std::array<char, PATH_MAX> path{};
  if (listed.find(kEntranceLibrary) == std::string_view::npos &&
      realpath(entrance.c_str(), path.data()) != nullptr) {
    setenv(kHsaToolsVariable, hsa_tools_with(path.data(), listed).c_str(), 1);
  }
}

// Before the constructor that may start the tools, which may use the runtimes.
[[gnu::constructor(101)]] void reach_loaded_runtimes() {
  const ring::KeepErrno keep;
  invite_hsa();
  api::redirect_runtimes();
}

}  // namespace

void take_table(const char* runtime, uint64_t version, void* table) {
  welcome({runtime_named(runtime), version, 0, {table}}, false);
}

void announce_early_tables() {
  for (Arrival& arrival : take_early()) announce(arrival);
}

}  // namespace furrow::sdk

using namespace furrow::sdk;

int rocprofiler_set_api_table(const char* name, uint64_t version, uint64_t instance, void** tables,
                              uint64_t table_count) {
  const Runtime* runtime = runtime_named(name != nullptr ? name : "");
  if (runtime == nullptr || tables == nullptr || table_count < runtime->table_count ||
      std::count(tables, tables + runtime->table_count, nullptr) != 0) {
    return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  }
  if (runtime->name != "hsa" || api::admit_hsa(tables[0])) {
    welcome({runtime, version, instance, std::vector(tables, tables + runtime->table_count)}, true);
  }
  return ROCPROFILER_STATUS_SUCCESS;
}

void rocprofiler_furrow_hsa_load(void* tables) {
  constexpr uint64_t kVersion = 10'000;  // 1.0: this way does not say more
  static constinit uint64_t instance = 0;
  const bool is_new = api::admit_hsa(tables);
  api::expect_hsa_farewell(tables);
  if (is_new) welcome({runtime_named("hsa"), kVersion, instance++, {tables}}, false);
}

void rocprofiler_furrow_hsa_unload() { api::leave_hsa(); }

void rocprofiler_furrow_redirect_runtimes() { api::redirect_runtimes(); }

rocprofiler_status_t rocprofiler_at_intercept_table_registration(
    rocprofiler_intercept_library_cb_t callback, int libs, void* data) {
  if (start_stage() == kDone) return ROCPROFILER_STATUS_ERROR_CONFIGURATION_LOCKED;
  if (callback == nullptr) return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  lasting<std::vector<Interceptor>>().push_back({callback, libs, data, tool_being_started()});
  return ROCPROFILER_STATUS_SUCCESS;
}
