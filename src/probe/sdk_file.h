// How Furrow's other libraries find the SDK's file.
#pragma once

#include <dlfcn.h>

#include <climits>
#include <cstdlib>

#include "probe/loaded_library.h"
#include "probe/warning.h"

namespace furrow::probe {

inline bool tools_are_listed() {
  const char* list = secure_getenv("ROCP_TOOL_LIBRARIES");
  return list != nullptr && *list != '\0';
}

// Null if it is not loaded.
inline const char* path_of_loaded_sdk() { return path_of_loaded("librocprofiler-sdk.so"); }

// `folder` is that of the calling library. With RTLD_GLOBAL, an OpenMP runtime that starts later
// finds the SDK.
inline void* open_own_sdk(std::string_view folder, int scope) {
  // From the ROCTx libraries, and from those in Furrow's private folder.
  for (const char* way : {"", "../lib/", "rocm/lib/"}) {
    FixedText<PATH_MAX> path;
    path << folder << way << "librocprofiler-sdk.so.0";
    if (void* sdk = dlopen(path.c_str(), RTLD_LAZY | scope)) return sdk;
  }
  warn(
      {"tools cannot run and AMD's runtimes are not traced, because librocprofiler-sdk.so.0 is "
       "missing; install Furrow again"});
  return nullptr;
}

// For AMD's runtimes: the SDK that the process has already, which may be AMD's, or else Furrow's.
inline void* open_sdk() {
  if (const char* loaded = path_of_loaded_sdk()) return dlopen(loaded, RTLD_LAZY | RTLD_NOLOAD);
  Dl_info self{};
  if (dladdr(reinterpret_cast<void*>(&open_sdk), &self) == 0) return nullptr;
  return open_own_sdk(folder_of(self.dli_fname), tools_are_listed() ? RTLD_GLOBAL : RTLD_LOCAL);
}

}  // namespace furrow::probe
