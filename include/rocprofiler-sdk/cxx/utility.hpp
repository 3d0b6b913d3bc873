// Addresses as text. Part of Furrow; MIT licence.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iomanip>
#include <locale>
#include <sstream>
#include <string>
#include <type_traits>

namespace rocprofiler::sdk::utility {

// An integer or a pointer as "0x" and at least `width` digits.
template <typename T>
std::string as_hex(T value, size_t width = 0) {
  std::ostringstream out;
  out.imbue(std::locale::classic());  // the program's own might group the digits
  out << "0x" << std::hex << std::setfill('0') << std::setw(static_cast<int>(width));
  if constexpr (std::is_pointer_v<T>) {
    out << reinterpret_cast<uintptr_t>(value);
  } else {
    out << static_cast<uintptr_t>(value);
  }
  return out.str();
}

}  // namespace rocprofiler::sdk::utility
