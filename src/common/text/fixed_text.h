#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace furrow {

// A terminated string that needs no allocator, and is cut where it would not fit.
template <size_t kCapacity>
class FixedText {
 public:
  FixedText& operator<<(std::string_view text) {
    for (const char letter : text) {
      if (size_ + 1 < kCapacity) letters_[size_++] = letter;
    }
    letters_[size_] = '\0';
    return *this;
  }

  FixedText& operator<<(uint32_t number) {
    std::array<char, 10> digits{};
    size_t first = digits.size();
    do {
      digits[--first] = static_cast<char>('0' + number % 10);
      number /= 10;
    } while (number != 0);
    return *this << std::string_view(&digits[first], digits.size() - first);
  }

  void clear() { letters_[size_ = 0] = '\0'; }
  [[nodiscard]] const char* c_str() const { return letters_.data(); }
  [[nodiscard]] std::string_view view() const { return {letters_.data(), size_}; }

 private:
  std::array<char, kCapacity> letters_{};
  size_t size_ = 0;
};

}  // namespace furrow
