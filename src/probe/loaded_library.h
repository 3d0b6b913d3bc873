// Looks at what is loaded without waiting for any dlopen.
#pragma once

#include <link.h>

#include <cstring>

namespace furrow::probe {

// The path of the first library whose file's name starts so, or null.
inline const char* path_of_loaded(const char* start) {
  struct Search {
    const char* start;
    const char* path;
  } search{start, nullptr};
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*size*/, void* data) {
        auto& wanted = *static_cast<Search*>(data);
        const char* slash = std::strrchr(info->dlpi_name, '/');
        const char* name = slash != nullptr ? slash + 1 : info->dlpi_name;
        if (std::strncmp(name, wanted.start, std::strlen(wanted.start)) != 0) return 0;
        wanted.path = info->dlpi_name;
        return 1;
      },
      &search);
  return search.path;
}

inline bool has_openmp_runtime() {
  return path_of_loaded("libgomp") != nullptr || path_of_loaded("libomp.") != nullptr ||
         path_of_loaded("libomp-") != nullptr || path_of_loaded("libiomp") != nullptr;
}

}  // namespace furrow::probe
