#include "probe/sdk_loader.h"

#include <dlfcn.h>
#include <rocprofiler-sdk/registration.h>

#include <cstdlib>

#include "probe/loaded_library.h"
#include "probe/modules.h"
#include "probe/warning.h"
#include "ring/bell.h"

#pragma weak rocprofiler_configure

namespace furrow::probe {
namespace {

using Path = FixedText<PATH_MAX>;

bool tools_are_listed() {
  const char* list = secure_getenv("ROCP_TOOL_LIBRARIES");
  return list != nullptr && *list != '\0';
}

// Null if it is not loaded.
const char* path_of_loaded_sdk() { return path_of_loaded("librocprofiler-sdk.so"); }

// For all to see, so that an OpenMP runtime that starts later finds it.
void* open_own_sdk() {
  static constinit Module self;
  self.find(&self);
  const std::string_view folder = folder_of(self.path.view());
  // From the ROCTx libraries, and from the preloaded one.
  for (const char* way : {"", "../lib/", "rocm/lib/"}) {
    Path path;
    path << folder << way << "librocprofiler-sdk.so.0";
    if (void* sdk = dlopen(path.c_str(), RTLD_LAZY | RTLD_GLOBAL)) return sdk;
  }
  warn({"tools cannot run, because librocprofiler-sdk.so.0 is missing; install Furrow again"});
  return nullptr;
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
  open_own_sdk();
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
  if (has_tools && sdk == nullptr) sdk = open_own_sdk();
  void* function = has_tools && sdk != nullptr ? dlsym(sdk, name) : nullptr;
  dlerror();
  return function;
}

}  // namespace furrow::probe
