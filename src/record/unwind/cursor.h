#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace furrow::unwind {

// Reads untrusted bytes in order. Past their end it gives zeros, and has failed.
class Cursor {
 public:
  // `address` is that of the first byte.
  explicit Cursor(std::string_view bytes, uint64_t address = 0)
      : bytes_(bytes), end_address_(address + bytes.size()) {}

  [[nodiscard]] bool has_failed() const { return has_failed_; }
  [[nodiscard]] bool is_at_end() const { return bytes_.empty(); }
  [[nodiscard]] uint64_t address() const { return end_address_ - bytes_.size(); }
  [[nodiscard]] std::string_view rest() const { return bytes_; }

  void fail() {
    has_failed_ = true;
    bytes_ = {};
  }

  std::string_view take_bytes(uint64_t count) {
    if (count > bytes_.size()) fail();
    const std::string_view taken = bytes_.substr(0, count);
    bytes_.remove_prefix(taken.size());
    return taken;
  }

  template <typename Value>
  Value take() {
    Value value{};
    const std::string_view taken = take_bytes(sizeof value);
    if (!taken.empty()) std::memcpy(&value, taken.data(), sizeof value);
    return value;
  }

  // Negative numbers wrap, so that sums of nonsense are defined.
  template <typename Value>
  uint64_t take_wide() {
    return static_cast<uint64_t>(take<Value>());
  }
  uint64_t take_uleb() { return take_leb(false); }
  uint64_t take_sleb() { return take_leb(true); }

 private:
  uint64_t take_leb(bool is_signed) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto byte = take<uint8_t>();
      value |= uint64_t{byte & 0x7fU} << shift;
      if ((byte & 0x80) != 0) continue;
      if (is_signed && (byte & 0x40) != 0) value |= ~uint64_t{0x7f} << shift;
      return value;
    }
    fail();
    return 0;
  }

  std::string_view bytes_;
  uint64_t end_address_;
  bool has_failed_ = false;
};

}  // namespace furrow::unwind
