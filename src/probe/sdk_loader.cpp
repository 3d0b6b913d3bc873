#include "probe/sdk_loader.h"

#include <dlfcn.h>
#include <rocprofiler-sdk/registration.h>

#include "probe/loaded_library.h"
#include "probe/modules.h"
#include "probe/sdk_file.h"
#include "ring/keep_errno.h"

#pragma weak rocprofiler_configure

namespace furrow::probe {
namespace {

void* open_own_sdk_for_tools() {
  static constinit Module self;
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

bool sdk_is_loaded() { return path_of_loaded_sdk() != nullptr; }

bool tools_are_possible() {
  return &rocprofiler_configure != nullptr || tools_are_listed() || sdk_is_loaded();
}

void load_sdk_ahead_of_openmp() {
  if (!tools_are_listed() || sdk_is_loaded() || !has_openmp_runtime()) return;
  const ring::KeepErrno keep;
  open_own_sdk_for_tools();
  dlerror();
}

void* sdk_function(const char* name) {
  if (!tools_are_possible()) return nullptr;
  const ring::KeepErrno keep;
  const char* loaded = path_of_loaded_sdk();
  void* sdk = loaded != nullptr ? dlopen(loaded, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  const bool has_tools = tools_are_listed() ||
                         dlsym(RTLD_DEFAULT, "rocprofiler_configure") != nullptr ||
                         (sdk != nullptr && has_started(sdk));
  if (has_tools && sdk == nullptr) sdk = open_own_sdk_for_tools();
  void* function = has_tools && sdk != nullptr ? dlsym(sdk, name) : nullptr;
  dlerror();
  return function;
}

}  // namespace furrow::probe
