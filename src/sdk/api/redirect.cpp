#include "sdk/api/redirect.h"

#include <sched.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <vector>

#include "model/amd_runtimes.h"
#include "model/sdk_start.h"
#include "probe/interposer.h"
#include "probe/system.h"
#include "ring/keep_errno.h"
#include "sdk/api/dispatch_table.h"
#include "sdk/routes.h"
#include "sdk/tables.h"

namespace furrow::sdk::api {
namespace {

using probe::LoadedObject;

struct MadeTable {
  // As a runtime lays one out.
  uint64_t bytes = 0;
  std::array<Function, kMostOperations> entries{};

  std::atomic<bool> is_announced{false};
  std::atomic<uint32_t> announcer{0};  // the thread's id
  const char* name = nullptr;
  uint64_t version = 0;
};

constinit std::array<MadeTable, kTableCount> made_tables;

struct Redirectable {
  std::string_view library;
  Table table;
  const char* name;  // as for rocprofiler_set_api_table
};
constexpr std::array kRedirectable = {
    Redirectable{kHipLibrary, Table::kHipRuntime, "hip"},
    Redirectable{kHipLibrary, Table::kHipCompiler, "hip_compiler"},
    Redirectable{kRcclLibrary, Table::kRccl, "rccl"},
};

std::string_view operation_name_for(std::string_view symbol) {
  // HIP 6 changed a struct, and left the plain symbols to the old one.
  if (symbol == "hipGetDeviceProperties") return "hipGetDevicePropertiesR0000";
  if (symbol == "hipChooseDevice") return "hipChooseDeviceR0000";
  if (symbol == "hipChooseDeviceR0600") return "hipChooseDevice";
  if (!symbol.starts_with("_Z")) return symbol;
  // A few have C++ linkage.
  size_t length = 0;
  const char* name = std::from_chars(symbol.begin() + 2, symbol.end(), length).ptr;
  return std::string_view(name, symbol.end()).substr(0, length);
}

// Such a library hands its table to rocprofiler-register.
bool has_own_table(const LoadedObject& runtime) {
  return std::ranges::any_of(runtime.symbols(), [&](const ElfW(Sym) & symbol) {
    return runtime.name_of(symbol) == "rocprofiler_register_library_api_table";
  });
}

// From a name like libamdhip64.so.5, and in the form that runtimes give.
uint64_t version_in(std::string_view soname) {
  uint64_t major = 0;
  std::from_chars(soname.begin() + soname.rfind('.') + 1, soname.end(), major);
  return major * 10'000;
}

std::vector<probe::Hook> hooks_for(const LoadedObject& runtime, Table table) {
  const std::span operations = operations_in(table);
  std::vector<probe::Hook> entrances;
  for (const ElfW(Sym) & symbol : runtime.symbols()) {
    if (runtime.function_of(symbol) == nullptr) continue;
    const auto operation = std::ranges::find(
        operations, operation_name_for(runtime.name_of(symbol)), &Operation::name);
    if (operation == operations.end()) continue;
    Function& entry =
        made_tables[index_of(table)].entries[static_cast<size_t>(operation - operations.begin())];
    entrances.push_back({runtime.name_of(symbol), reinterpret_cast<void*>(operation->entrance),
                         reinterpret_cast<void**>(&entry)});
  }
  return entrances;
}

void clear_table(const Redirectable& what, const LoadedObject& runtime) {
  MadeTable& made = made_tables[index_of(what.table)];
  made.bytes = sizeof made.bytes + operations_in(what.table).size() * sizeof(Function);
  made.entries = {};
  made.name = what.name;
  made.version = version_in(runtime.soname());
  made.announcer = 0;
  made.is_announced = false;
}

void redirect(const Redirectable& what, const probe::LoadedObjects& loaded) {
  bool is_first = true;
  for (const LoadedObject& runtime : loaded.all()) {
    if (!runtime.soname().starts_with(what.library) || has_own_table(runtime)) continue;
    const std::vector entrances = hooks_for(runtime, what.table);
    if (entrances.empty()) continue;
    const bool is_second = !std::exchange(is_first, false);
    if (probe::is_interposed(runtime, entrances[0].name)) continue;
    if (is_second) {
      report_untraced(what.table,
                      "the calls to a second copy of a runtime, " + std::string(runtime.path()));
      continue;
    }
    clear_table(what, runtime);
    if (!probe::interpose(runtime, entrances, loaded)) {
      report_untraced(what.table, "some calls to " + std::string(runtime.path()) +
                                      ", because the system forbids redirecting them");
    }
  }
}

[[gnu::cold]] void announce_made_table(MadeTable& made) {
  const ring::KeepErrno keep;
  if (uint32_t announcer = 0;
      made.announcer.compare_exchange_strong(announcer, probe::thread_id())) {
    take_table(made.name, made.version, &made);
    made.is_announced = true;
  } else if (announcer != probe::thread_id()) {
    // It may be waiting for this thread, or be left behind by a fork.
    using Time = std::chrono::steady_clock;
    const auto deadline = Time::now() + std::chrono::seconds(kToolStartPatienceSeconds);
    while (!made.is_announced && Time::now() < deadline) sched_yield();
    made.is_announced = true;
  }
}

}  // namespace

void redirect_runtimes() {
  const ring::KeepErrno keep;
  const probe::LoadedObjects loaded;
  for (const Redirectable& what : kRedirectable) redirect(what, loaded);
}

Function destination_of(Table table, size_t id) {
  MadeTable& made = made_tables[index_of(table)];
  if (!made.is_announced.load(std::memory_order_acquire)) [[unlikely]] {
    announce_made_table(made);
  }
  return std::atomic_ref(made.entries[id]).load(std::memory_order_acquire);
}

}  // namespace furrow::sdk::api
