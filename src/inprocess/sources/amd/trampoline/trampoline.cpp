// What HSA_TOOLS_LIB and ROCPROFILER_REGISTER_LIBRARY name. It passes a runtime on to the SDK that
// the process has, which may be AMD's, or else loads Furrow's. It is a library of its own so that
// the SDK need not export so common a name as OnLoad.
#include <dlfcn.h>
#include <rocprofiler-sdk/fwd.h>

#include "common/model/amd_runtimes.h"
#include "common/model/sdk_link.h"
#include "inprocess/sources/amd/recorder.h"
#include "inprocess/support/sdk_file.h"

using namespace furrow;

namespace {

template <typename Function>
Function* in_sdk(const char* name) {
  static constinit std::atomic<void*> sdk{nullptr};
  const KeepErrno keep;
  if (sdk == nullptr) sdk = open_sdk();
  void* function = sdk != nullptr ? dlsym(sdk, name) : nullptr;
  dlerror();
  return reinterpret_cast<Function*>(function);
}

#define FURROW_IN_SDK(function) in_sdk<decltype(function)>(#function)

// Whether rocprofiler-register, left to itself, would hand tables to an SDK.
bool register_sees_tools() {
  if (dlsym(RTLD_DEFAULT, "rocprofiler_configure") != nullptr) return true;
  if (const char* forced = std::getenv("ROCPROFILER_REGISTER_FORCE_LOAD")) return *forced != '0';
  const char* named = std::getenv(kRegisterVariable);
  return tools_are_listed() || (named != nullptr && *named != '\0');
}

// Register keeps to the first library that it has loaded. If AMD's SDK has come since, beside
// Furrow's, its tools are to have the tables as they would untraced. Null if they would not.
decltype(&rocprofiler_set_api_table) receiver_in_later_sdk() {
  const KeepErrno keep;
  Module latest;
  find_module([&latest](const Module& each) {
    if (each.file_name().starts_with(kSdkLibrary)) latest = each;
    return false;
  });
  const bool is_wanted = latest.bias() != loaded_sdk().bias() && register_sees_tools();
  void* sdk = is_wanted ? latest.open() : nullptr;
  void* function = sdk != nullptr ? dlsym(sdk, "rocprofiler_set_api_table") : nullptr;
  dlerror();
  return reinterpret_cast<decltype(&rocprofiler_set_api_table)>(function);
}

// A HIP that was opened after the SDK, with no preloaded library to notice.
[[gnu::constructor]] void redirect_late_runtimes() {
  if (!loaded_sdk()) return;
  if (auto* redirect = FURROW_IN_SDK(rocprofiler_furrow_redirect_runtimes)) redirect();
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

bool OnLoad(void* tables, uint64_t /*version*/, uint64_t /*failures*/,
            const char* const* /*failed*/) {
  if (auto* load = FURROW_IN_SDK(rocprofiler_furrow_hsa_load)) {
    load(tables);
  } else {
    amd::find_recorder();
    if (const RecorderLink* recorder = amd::recorder()) {
      recorder->remark(Notice::kNotFollowed, kTakenByAmdsSdk);
    }
  }
  return true;  // HSA 5 closes a library twice if it says otherwise
}

void OnUnload() {
  if (auto* unload = FURROW_IN_SDK(rocprofiler_furrow_hsa_unload)) unload();
}

int rocprofiler_set_api_table(const char* name, uint64_t version, uint64_t instance, void** tables,
                              uint64_t table_count) {
  auto* set = receiver_in_later_sdk();
  if (set == nullptr) set = FURROW_IN_SDK(rocprofiler_set_api_table);
  return set != nullptr ? set(name, version, instance, tables, table_count)
                        : ROCPROFILER_STATUS_ERROR;
}
}
#pragma GCC visibility pop
