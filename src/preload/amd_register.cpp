#include "preload/amd_register.h"

#include <climits>
#include <cstdlib>

#include "model/amd_register.h"
#include "model/amd_runtimes.h"
#include "preload/own_library.h"
#include "probe/loaded_library.h"
#include "probe/session.h"

namespace furrow::preload {
namespace {

// Without this HSA, once it has registered, would leave out the tools in HSA_TOOLS_LIB. It takes
// any word but those for no as yes, and this one tells Furrow's setting from the user's.
constexpr const char* kOlderToolsVariable = "HSA_TOOLS_ROCPROFILER_V1_TOOLS";
constexpr const char* kYesFromFurrow = "1-furrow";

std::string_view value_of(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

bool is_register(const probe::LoadedObject& object) {
  return object.find("rocprofiler_register_library_api_table") != nullptr;
}

bool is_amds_sdk(const probe::LoadedObject& object) {
  return probe::file_name_of(object.path()).starts_with("librocprofiler-sdk") &&
         object.find("rocprofiler_set_api_table") != nullptr &&
         object.find("rocprofiler_furrow_start_tools") == nullptr;
}

bool is_amd_recorded() { return probe::session::join() && records_amd(probe::session::settings()); }

void claim_register() {
  if (!value_of(kRegisterVariable).empty()) return;
  probe::FixedText<PATH_MAX> entrance;
  entrance << probe::folder_of(own_library()) << kEntranceLibrary;
  if (access(entrance.c_str(), R_OK) != 0) return;
  setenv(kRegisterVariable, entrance.c_str(), 1);
  setenv(kOlderToolsVariable, kYesFromFurrow, 0);
}

// The claim may be a parent's.
void withdraw_claim() {
  if (probe::file_name_of(value_of(kRegisterVariable)) == kEntranceLibrary)
    unsetenv(kRegisterVariable);
  if (value_of(kOlderToolsVariable) == kYesFromFurrow) unsetenv(kOlderToolsVariable);
}

}  // namespace

void direct_amd_register(const probe::LoadedObjects& loaded) {
  static constinit bool has_amds_sdk = false;
  if (!has_amds_sdk && std::ranges::any_of(loaded.fresh(), is_amds_sdk)) {
    has_amds_sdk = true;
    withdraw_claim();
    if (is_amd_recorded()) probe::session::remark(Notice::kNotFollowed, {kTakenByAmdsSdk});
  }
  if (!has_amds_sdk && std::ranges::any_of(loaded.fresh(), is_register) && is_amd_recorded())
    claim_register();
}

}  // namespace furrow::preload
