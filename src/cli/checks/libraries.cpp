#include <dlfcn.h>
#include <link.h>

#include "cli/checks/checks.h"

namespace furrow::cli {

std::optional<std::string> path_of_library(const std::string& name) {
  void* library = dlopen(name.c_str(), RTLD_LAZY);
  const link_map* map = nullptr;
  if (library == nullptr || dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0)
    return std::nullopt;
  return map->l_name;
}

}  // namespace furrow::cli
