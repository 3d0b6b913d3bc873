#include "sdk/tables.h"

#include <rocprofiler-sdk/buffer_tracing.h>
#include <rocprofiler-sdk/intercept_table.h>

#include <algorithm>

#include "model/sdk_link.h"
#include "probe/warning.h"
#include "sdk/device/attach.h"
#include "sdk/event.h"
#include "sdk/fork_safe_mutex.h"
#include "sdk/lasting.h"
#include "sdk/marker.h"

namespace furrow::sdk {
namespace {

struct Runtime {
  std::string_view name;
  rocprofiler_runtime_initialization_operation_t announcement;
  rocprofiler_intercept_table_t first_table;  // any others have the next bits
  size_t table_count;
};

constexpr std::array kRuntimes = {
    Runtime{"roctx", ROCPROFILER_RUNTIME_INITIALIZATION_MARKER, ROCPROFILER_MARKER_CORE_TABLE, 3},
    Runtime{"hsa", ROCPROFILER_RUNTIME_INITIALIZATION_HSA, ROCPROFILER_HSA_TABLE, 1},
    Runtime{"hip", ROCPROFILER_RUNTIME_INITIALIZATION_HIP, ROCPROFILER_HIP_RUNTIME_TABLE, 1},
    Runtime{"hip_compiler", ROCPROFILER_RUNTIME_INITIALIZATION_NONE, ROCPROFILER_HIP_COMPILER_TABLE,
            1},
    Runtime{"rccl", ROCPROFILER_RUNTIME_INITIALIZATION_RCCL, ROCPROFILER_RCCL_TABLE, 1},
    Runtime{"rocdecode", ROCPROFILER_RUNTIME_INITIALIZATION_ROCDECODE, ROCPROFILER_ROCDECODE_TABLE,
            1},
};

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
    device::attach(tables[0]);
  } else if (!contexts().empty()) {
    probe::warn({"Furrow does not trace ", arrival.runtime->name,
                 "; tools get its table and none of its events"});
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

}  // namespace

void announce_early_tables() {
  for (Arrival& arrival : take_early()) announce(arrival);
}

}  // namespace furrow::sdk

using namespace furrow::sdk;

int rocprofiler_set_api_table(const char* name, uint64_t version, uint64_t instance, void** tables,
                              uint64_t table_count) {
  const auto* runtime = std::ranges::find(kRuntimes, name != nullptr ? name : "", &Runtime::name);
  if (runtime == kRuntimes.end() || tables == nullptr || table_count < runtime->table_count ||
      std::count(tables, tables + runtime->table_count, nullptr) != 0) {
    return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  }
  Arrival arrival{runtime, version, instance, std::vector(tables, tables + runtime->table_count)};
  if (start_tools() || !keep_if_early(arrival)) announce(arrival);
  return ROCPROFILER_STATUS_SUCCESS;
}

rocprofiler_status_t rocprofiler_at_intercept_table_registration(
    rocprofiler_intercept_library_cb_t callback, int libs, void* data) {
  if (start_stage() == kDone) return ROCPROFILER_STATUS_ERROR_CONFIGURATION_LOCKED;
  if (callback == nullptr) return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  lasting<std::vector<Interceptor>>().push_back({callback, libs, data, tool_being_started()});
  return ROCPROFILER_STATUS_SUCCESS;
}
