// libomptarget reports nothing unless it can dlopen "libomp.so", and Debian has only libomp.so.5 on
// the loader's path. But the loader first tries the sonames of what is loaded. The alias is an
// empty library with that soname, which depends on libomp.so.5 and so gives all of its symbols.
#pragma once

#include <dlfcn.h>

#include <climits>

#include "common/discovery/module.h"
#include "inprocess/support/system.h"

namespace furrow {

inline bool needs_libomp_alias() {
  if (!module_named("libomptarget.so") || !module_named("libomp.so.5")) return false;
  const bool has_the_name = dlopen("libomp.so", RTLD_LAZY | RTLD_NOLOAD) != nullptr;
  dlerror();
  return !has_the_name;
}

// `way` leads from the calling library's folder to Furrow's private one. Returns false on failure.
inline bool load_libomp_alias(std::string_view way) {
  FixedText<PATH_MAX> path;
  path << own_module().folder() << way << "alias/libfurrow-libomp-alias.so";
  const bool is_loaded = dlopen(path.c_str(), RTLD_LAZY) != nullptr;
  dlerror();
  return is_loaded;
}

}  // namespace furrow
