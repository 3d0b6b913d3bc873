#include "inprocess/sources/amd/api/redirect.h"

#include <algorithm>
#include <charconv>
#include <vector>

#include "common/model/amd_runtimes.h"
#include "common/model/sdk_link.h"
#include "common/support/keep_errno.h"
#include "inprocess/sources/amd/api/call.h"
#include "inprocess/sources/amd/api/dispatch_table.h"
#include "inprocess/support/interposer.h"
#include "inprocess/support/wait.h"

namespace furrow::amd {

namespace {

struct SyntheticTable {
  // As a runtime lays one out.
  uint64_t bytes = 0;
  std::array<Function, kMostOperations> entries{};

  std::atomic<bool> is_announced{false};
  std::atomic<uint32_t> announcer{0};  // the thread's id
  uint64_t version = 0;
};

constinit std::array<SyntheticTable, kTableCount> synthetic_tables;

struct Redirectable {
  std::string_view library;
  Table table;
};
constexpr std::array kRedirectable = {
    Redirectable{kHipLibrary, Table::kHipRuntime},
    Redirectable{kHipLibrary, Table::kHipCompiler},
    Redirectable{kRcclLibrary, Table::kRccl},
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
bool has_own_table(const LoadedObject& library) {
  return std::ranges::any_of(library.symbols(), [&](const ElfW(Sym) & symbol) {
    return library.name_of(symbol) == "rocprofiler_register_library_api_table";
  });
}

// From a name like libamdhip64.so.5, and in the form that runtimes give.
uint64_t version_in(std::string_view soname) {
  uint64_t major = 0;
  std::from_chars(soname.begin() + soname.rfind('.') + 1, soname.end(), major);
  return major * 10'000;
}

std::vector<Hook> hooks_for(const LoadedObject& library, Table table) {
  const std::span operations = operations_in(table);
  std::vector<Hook> trampolines;
  for (const ElfW(Sym) & symbol : library.symbols()) {
    if (library.function_of(symbol) == nullptr) continue;
    const auto operation = std::ranges::find(
        operations, operation_name_for(library.name_of(symbol)), &Operation::name);
    if (operation == operations.end()) continue;
    Function& entry = synthetic_tables[index_of(table)]
                          .entries[static_cast<size_t>(operation - operations.begin())];
    trampolines.push_back({library.name_of(symbol), reinterpret_cast<void*>(operation->trampoline),
                           reinterpret_cast<void**>(&entry)});
  }
  return trampolines;
}

void clear_table(const Redirectable& what, const LoadedObject& library) {
  SyntheticTable& made = synthetic_tables[index_of(what.table)];
  made.bytes = sizeof made.bytes + operations_in(what.table).size() * sizeof(Function);
  made.entries = {};
  made.version = version_in(library.soname());
  made.announcer = 0;
  made.is_announced = false;
}

void redirect(const Redirectable& what, const LoadedObjects& loaded) {
  bool is_first = true;
  for (const LoadedObject& library : loaded.all()) {
    if (!library.soname().starts_with(what.library) || has_own_table(library)) continue;
    const std::vector trampolines = hooks_for(library, what.table);
    if (trampolines.empty()) continue;
    const bool is_second = !std::exchange(is_first, false);
    if (is_interposed(library, trampolines[0].name)) continue;
    if (is_second) {
      report_untraced(what.table,
                      "the calls to a second copy of a runtime, " + std::string(library.path()));
      continue;
    }
    clear_table(what, library);
    if (!interpose(library, trampolines, loaded)) {
      report_untraced(what.table, "some calls to " + std::string(library.path()) +
                                      ", because the system forbids redirecting them");
    }
  }
}

[[gnu::cold]] void hand_over(Table table, SyntheticTable& made) {
  const KeepErrno keep;
  if (uint32_t announcer = 0; made.announcer.compare_exchange_strong(announcer, thread_id())) {
    consumer::take_table(table, made.version, 0, &made);
    made.is_announced = true;
  } else if (announcer != thread_id()) {
    // It may be waiting for this thread, or be left behind by a fork.
    wait_until(deadline_in(kToolStartTimeoutSeconds), [&] { return made.is_announced.load(); });
    made.is_announced = true;
  }
}

}  // namespace

void redirect_runtimes() {
  const KeepErrno keep;
  const LoadedObjects loaded;
  for (const Redirectable& what : kRedirectable) redirect(what, loaded);
}

Function destination_of(Table table, size_t id) {
  SyntheticTable& made = synthetic_tables[index_of(table)];
  if (!made.is_announced.load(std::memory_order_acquire)) [[unlikely]] {
    hand_over(table, made);
  }
  return std::atomic_ref(made.entries[id]).load(std::memory_order_acquire);
}

}  // namespace furrow::amd
