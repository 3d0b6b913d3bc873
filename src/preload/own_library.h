#pragma once

#include <dlfcn.h>

#include <string_view>

namespace furrow::preload {

// The path of the preloaded library. The text is terminated.
inline std::string_view own_library() {
  Dl_info self{};
  void* unused = nullptr;  // not dladdr, whose wrapper would search every library
  return dladdr1(reinterpret_cast<void*>(&own_library), &self, &unused, RTLD_DL_LINKMAP) != 0
             ? self.dli_fname
             : "";
}

}  // namespace furrow::preload
