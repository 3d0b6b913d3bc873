// How Furrow's other libraries find the SDK's file.
#pragma once

#include <dlfcn.h>

#include <climits>
#include <cstdlib>

#include "common/discovery/module.h"
#include "inprocess/support/warning.h"

namespace furrow {

inline std::string_view listed_tools() {
  const char* list = secure_getenv("ROCP_TOOL_LIBRARIES");
  return list != nullptr ? list : "";
}
inline bool tools_are_listed() { return !listed_tools().empty(); }

inline constexpr std::string_view kSdkLibrary = "librocprofiler-sdk.so";

inline Module loaded_sdk() { return module_named(kSdkLibrary); }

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
  if (const Module loaded = loaded_sdk()) return loaded.open();
  return open_own_sdk(own_module().folder(), tools_are_listed() ? RTLD_GLOBAL : RTLD_LOCAL);
}

}  // namespace furrow
