#pragma once

#include <string_view>

namespace furrow {

inline std::string_view file_name_of(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return path;
}

// With its last slash.
inline std::string_view folder_of(std::string_view path) {
  path.remove_suffix(file_name_of(path).size());
  return path;
}

}  // namespace furrow
