#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace furrow::trace {

// Where in a program's code something is. What is not known is empty or 0.
struct Place {
  // "a.c:42", or else "a.so+0x1a2b".
  [[nodiscard]] std::string source() const;
  // "solve (a.c:42)", or only the source if the function is not known.
  [[nodiscard]] std::string text() const;

  auto operator<=>(const Place&) const = default;
  void serialize(auto& archive) { archive(function, file, line, module, offset); }

  std::string function{};
  std::string file{};  // with no folder
  uint32_t line = 0;
  std::string module{};  // the program's or the library's file, with no folder
  uint64_t offset = 0;   // in the module
};

}  // namespace furrow::trace
