// The numbers and strings of a chunk's payload.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace furrow::trace {

// A payload that has the right checksum and yet makes no sense.
struct Malformed : std::runtime_error {
  Malformed() : std::runtime_error("malformed chunk") {}
};

class PayloadWriter {
 public:
  PayloadWriter& number(uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes_ += static_cast<char>(value | 0x80);
    bytes_ += static_cast<char>(value);
    return *this;
  }

  PayloadWriter& text(std::string_view value) {
    number(value.size());
    bytes_ += value;
    return *this;
  }

  PayloadWriter& texts(const std::vector<std::string>& values) {
    number(values.size());
    for (const std::string& value : values) text(value);
    return *this;
  }

  void raw(std::string_view bytes) { bytes_ += bytes; }
  void clear() { bytes_.clear(); }
  [[nodiscard]] std::string_view bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

class PayloadReader {
 public:
  explicit PayloadReader(std::string_view bytes) : bytes_(bytes) {}

  [[nodiscard]] bool is_at_end() const { return bytes_.empty(); }

  uint64_t number() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<uint8_t>(raw(1)[0]);
      value |= static_cast<uint64_t>(byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    throw Malformed();
  }

  uint64_t number_below(uint64_t limit) {
    const uint64_t value = number();
    if (value >= limit) throw Malformed();
    return value;
  }

  template <typename Enum>
  Enum up_to(Enum last) {
    return static_cast<Enum>(number_below(static_cast<uint64_t>(last) + 1));
  }

  // For values that a later release may add to.
  template <typename Enum>
  Enum known_or(Enum other, Enum last) {
    const uint64_t value = number();
    return value <= static_cast<uint64_t>(last) ? static_cast<Enum>(value) : other;
  }

  // The length of a list whose items take a byte or more each.
  size_t count() { return number_below(bytes_.size()); }

  std::string_view text() { return raw(number()); }

  std::string_view raw(uint64_t count) {
    if (count > bytes_.size()) throw Malformed();
    const std::string_view taken = bytes_.substr(0, count);
    bytes_.remove_prefix(count);
    return taken;
  }

 private:
  std::string_view bytes_;
};

// Maps differences near zero, of either sign, to small numbers.
constexpr uint64_t zigzag(uint64_t difference) { return difference << 1 ^ -(difference >> 63); }
constexpr uint64_t unzigzag(uint64_t number) { return number >> 1 ^ -(number & 1); }

}  // namespace furrow::trace
