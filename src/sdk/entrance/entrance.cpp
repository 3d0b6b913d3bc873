// What HSA_TOOLS_LIB and ROCPROFILER_REGISTER_LIBRARY name. It passes a runtime on to the SDK that
// the process has, which may be AMD's, or else loads Furrow's. It is a library of its own so that
// the SDK need not export so common a name as OnLoad.
#include <dlfcn.h>
#include <rocprofiler-sdk/fwd.h>

#include "model/amd_register.h"
#include "model/sdk_link.h"
#include "probe/sdk_file.h"
#include "sdk/recorder.h"

namespace {

template <typename Function>
Function* in_sdk(const char* name) {
  static constinit std::atomic<void*> sdk{nullptr};
  const furrow::ring::KeepErrno keep;
  if (sdk == nullptr) sdk = furrow::probe::open_sdk();
  void* function = sdk != nullptr ? dlsym(sdk, name) : nullptr;
  dlerror();
  return reinterpret_cast<Function*>(function);
}

#define FURROW_IN_SDK(function) in_sdk<decltype(function)>(#function)

// Whether rocprofiler-register, left to itself, would hand tables to an SDK.
bool register_sees_tools() {
  if (dlsym(RTLD_DEFAULT, "rocprofiler_configure") != nullptr) return true;
  if (const char* forced = std::getenv("ROCPROFILER_REGISTER_FORCE_LOAD")) return *forced != '0';
  const char* named = std::getenv(furrow::kRegisterVariable);
  return furrow::probe::tools_are_listed() || (named != nullptr && *named != '\0');
}

// Register keeps to the first library that it has loaded. If AMD's SDK has come since, beside
// Furrow's, its tools are to have the tables as they would untraced. Null if they would not.
decltype(&rocprofiler_set_api_table) receiver_in_later_sdk() {
  const furrow::ring::KeepErrno keep;
  const char* latest = nullptr;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*size*/, void* path) {
        if (furrow::probe::file_name_of(info->dlpi_name).starts_with("librocprofiler-sdk.so"))
          *static_cast<const char**>(path) = info->dlpi_name;
        return 0;
      },
      static_cast<void*>(&latest));
  const bool is_wanted = latest != furrow::probe::path_of_loaded_sdk() && register_sees_tools();
  void* sdk = is_wanted ? dlopen(latest, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  void* function = sdk != nullptr ? dlsym(sdk, "rocprofiler_set_api_table") : nullptr;
  dlerror();
  return reinterpret_cast<decltype(&rocprofiler_set_api_table)>(function);
}

// A HIP that was opened after the SDK, with no preloaded library to notice.
[[gnu::constructor]] void redirect_late_runtimes() {
  if (furrow::probe::path_of_loaded_sdk() == nullptr) return;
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
    furrow::sdk::find_recorder();
    if (const furrow::RecorderLink* recorder = furrow::sdk::recorder()) {
      recorder->remark(furrow::Notice::kNotFollowed, furrow::kTakenByAmdsSdk);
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
