// Looks at what is loaded without waiting for any dlopen.
#pragma once

#include <link.h>

#include <string_view>

namespace furrow::probe {

inline std::string_view file_name_of(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return path;
}

// With its last slash.
inline std::string_view folder_of(std::string_view path) {
  path.remove_suffix(file_name_of(path).size());
  return path;
}

// The path of the first library whose file's name starts so, or null.
inline const char* path_of_loaded(const char* start) {
  struct Search {
    const char* start;
    const char* path;
  } search{start, nullptr};
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*size*/, void* data) {
        auto& wanted = *static_cast<Search*>(data);
        if (!file_name_of(info->dlpi_name).starts_with(wanted.start)) return 0;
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
