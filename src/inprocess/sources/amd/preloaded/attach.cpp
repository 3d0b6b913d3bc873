// Leads rocprofiler-register to Furrow, unless the process has AMD's own ROCprofiler-SDK.
//
// That takes a variable which `record` must not set for the whole command. Register aborts where it
// cannot load the library that is named, as in a container. AMD's SDK expects the variable to name
// nothing but itself, and some builds abort if not. So it is set in a process as register is
// loaded, and withdrawn before the constructors of AMD's SDK run.
#include "inprocess/sources/amd/preloaded/attach.h"

#include <climits>
#include <cstdlib>

#include "common/model/amd_runtimes.h"
#include "common/model/sdk_link.h"
#include "inprocess/recorder/gate.h"
#include "inprocess/recorder/sdk_loader.h"
#include "inprocess/recorder/session.h"
#include "inprocess/recorder/source.h"
#include "inprocess/support/sdk_file.h"

namespace furrow::amd {
namespace {

// Without this HSA, once it has registered, would leave out the tools in HSA_TOOLS_LIB. It takes
// any word but those for no as yes, and this one tells Furrow's setting from the user's.
constexpr const char* kOlderToolsVariable = "HSA_TOOLS_ROCPROFILER_V1_TOOLS";
constexpr const char* kYesFromFurrow = "1-furrow";

std::string_view value_of(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

bool is_register(const LoadedObject& object) {
  return object.find("rocprofiler_register_library_api_table") != nullptr;
}

bool is_amds_sdk(const LoadedObject& object) {
  return object.file_name().starts_with("librocprofiler-sdk") &&
         object.find("rocprofiler_set_api_table") != nullptr &&
         object.find("rocprofiler_furrow_start_tools") == nullptr;
}

bool is_amd_recorded() {
  return recorder::session::join() && records_amd(recorder::session::settings());
}

void claim_register() {
  if (!value_of(kRegisterVariable).empty()) return;
  FixedText<PATH_MAX> trampoline;
  trampoline << own_module().folder() << kTrampolineLibrary;
  if (access(trampoline.c_str(), R_OK) != 0) return;
  setenv(kRegisterVariable, trampoline.c_str(), 1);
  setenv(kOlderToolsVariable, kYesFromFurrow, 0);
}

// The claim may be a parent's.
void withdraw_claim() {
  if (file_name_of(value_of(kRegisterVariable)) == kTrampolineLibrary) unsetenv(kRegisterVariable);
  if (value_of(kOlderToolsVariable) == kYesFromFurrow) unsetenv(kOlderToolsVariable);
}

}  // namespace

void attach(const LoadedObjects& loaded) {
  static constinit bool has_amds_sdk = false;
  if (!has_amds_sdk && std::ranges::any_of(loaded.fresh(), is_amds_sdk)) {
    has_amds_sdk = true;
    withdraw_claim();
    if (is_amd_recorded()) recorder::session::remark(Notice::kNotFollowed, {kTakenByAmdsSdk});
  }
  if (!has_amds_sdk && std::ranges::any_of(loaded.fresh(), is_register) && is_amd_recorded())
    claim_register();
}

void show_runtimes_to_sdk(const LoadedObjects& loaded) {
  const auto is_wanted = [](const LoadedObject& object) {
    const bool is_hip = object.soname().starts_with(kHipLibrary);
    if (!is_hip && !object.soname().starts_with(kRcclLibrary)) return false;
    return recorder::tools_are_possible() ||
           (recorder::session::join() &&
            recorder::gate::is_recorded(is_hip ? Domain::kHip : Domain::kRccl));
  };
  if (std::ranges::none_of(loaded.fresh(), is_wanted)) return;
  void* sdk = open_sdk();
  if (void* redirect =
          sdk != nullptr ? dlsym(sdk, "rocprofiler_furrow_redirect_runtimes") : nullptr) {
    reinterpret_cast<decltype(&rocprofiler_furrow_redirect_runtimes)>(redirect)();
  }
  dlerror();
}

}  // namespace furrow::amd
