#pragma once

#include <array>

#include "model/event.h"

namespace furrow::nvtx {

// A wide string as UTF-8, cut a little past the longest name. Misuse is counted.
class Narrowed {
 public:
  explicit Narrowed(const wchar_t* wide);

  // Null for null.
  [[nodiscard]] const char* c_str() const { return is_null_ ? nullptr : bytes_.data(); }

 private:
  std::array<char, kMaxNameBytes + 8> bytes_;
  bool is_null_;
};

}  // namespace furrow::nvtx
