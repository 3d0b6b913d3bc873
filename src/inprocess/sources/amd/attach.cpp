// The ways by which runtimes come to this source. One more, rocprofiler_set_api_table, belongs to
// the SDK's interface.
#include "inprocess/sources/amd/attach.h"

#include <climits>

#include "common/discovery/module.h"
#include "common/model/amd_runtimes.h"
#include "common/model/sdk_link.h"
#include "common/support/keep_errno.h"
#include "inprocess/sources/amd/api/dispatch_table.h"
#include "inprocess/sources/amd/api/redirect.h"
#include "inprocess/sources/amd/consumer.h"

namespace furrow::amd {
namespace {

// HSA with no rocprofiler-register goes by this variable alone, which it reads in hsa_init.
void invite_hsa() {
  if (!module_named(kHsaLibrary)) return;
  const char* tools = std::getenv(kHsaToolsVariable);
  const std::string_view listed = tools != nullptr ? tools : "";
  const std::string trampoline = std::string(own_module().folder()) + "../../" + kTrampolineLibrary;
  std::array<char, PATH_MAX> path{};
  if (listed.find(kTrampolineLibrary) == std::string_view::npos &&
      realpath(trampoline.c_str(), path.data()) != nullptr) {
    setenv(kHsaToolsVariable, hsa_tools_with(path.data(), listed).c_str(), 1);
  }
}

// Before the constructor that may start the tools, which may use the runtimes.
[[gnu::constructor(101)]] void reach_loaded_runtimes() {
  const KeepErrno keep;
  invite_hsa();
  redirect_runtimes();
}

}  // namespace

void trace_table(Table table, void* start, uint64_t instance) {
  table == Table::kHsaCore ? trace_hsa(start) : wrap_sized_table(table, start, instance);
}

}  // namespace furrow::amd

using namespace furrow::amd;

void rocprofiler_furrow_hsa_load(void* tables) {
  constexpr uint64_t kVersion = 10'000;  // 1.0, since HSA_TOOLS_LIB passes no version
  static constinit uint64_t instance = 0;
  const bool is_new = register_hsa(tables);
  expect_hsa_unload(tables);
  if (is_new) consumer::take_table(Table::kHsaCore, kVersion, instance++, tables);
}

void rocprofiler_furrow_hsa_unload() { unload_hsa(); }

void rocprofiler_furrow_redirect_runtimes() { redirect_runtimes(); }
