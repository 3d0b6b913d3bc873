#include "inprocess/recorder/sdk_loader.h"

#include <dlfcn.h>
#include <rocprofiler-sdk/registration.h>

#include "common/discovery/module.h"
#include "common/support/keep_errno.h"
#include "inprocess/recorder/code_module.h"
#include "inprocess/support/sdk_file.h"

#pragma weak rocprofiler_configure

namespace furrow::recorder {
namespace {

void* open_own_sdk_for_tools() {
  static constinit CodeModule self;  // whose path is right even after a chdir
  self.find(&self);
  return open_own_sdk(folder_of(self.path.view()), RTLD_GLOBAL);
}

bool has_started(void* sdk) {
  const auto ask = reinterpret_cast<decltype(&rocprofiler_is_initialized)>(
      dlsym(sdk, "rocprofiler_is_initialized"));
  int stage = 0;
  return ask != nullptr && ask(&stage) == ROCPROFILER_STATUS_SUCCESS && stage != 0;
}

}  // namespace

bool sdk_is_loaded() { return static_cast<bool>(loaded_sdk()); }

bool tools_are_possible() {
  return &rocprofiler_configure != nullptr || tools_are_listed() || sdk_is_loaded();
}

void load_sdk_ahead_of_openmp() {
  if (!tools_are_listed() || sdk_is_loaded() || !has_openmp_runtime()) return;
  const KeepErrno keep;
  open_own_sdk_for_tools();
  dlerror();
}

void* sdk_function(const char* name) {
  if (!tools_are_possible()) return nullptr;
  const KeepErrno keep;
  void* sdk = loaded_sdk().open();
  const bool has_tools = tools_are_listed() ||
                         dlsym(RTLD_DEFAULT, "rocprofiler_configure") != nullptr ||
                         (sdk != nullptr && has_started(sdk));
  if (has_tools && sdk == nullptr) sdk = open_own_sdk_for_tools();
  void* function = has_tools && sdk != nullptr ? dlsym(sdk, name) : nullptr;
  dlerror();
  return function;
}

}  // namespace furrow::recorder
