#pragma once

#include <dlfcn.h>

#include <string_view>

namespace furrow::preload {

// The path of the preloaded library. The text is terminated.
inline std::string_view own_library() {
  Dl_info self{};
  return dladdr(reinterpret_cast<void*>(&own_library), &self) != 0 ? self.dli_fname : "";
}

}  // namespace furrow::preload
