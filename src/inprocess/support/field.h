// A number in a struct whose layout is known only at run time.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

namespace furrow {

struct Field {
  // As a CallSpec's argument of that type.
  [[nodiscard]] uint64_t read(const void* whole) const {
    static_assert(std::endian::native == std::endian::little);
    uint64_t bits = 0;
    std::memcpy(&bits, static_cast<const char*>(whole) + offset, bytes);
    const int unused = 64 - 8 * bytes;
    if (type == 's') return static_cast<uint64_t>(static_cast<int64_t>(bits << unused) >> unused);
    if (type != 'r' || bytes != sizeof(float)) return bits;
    return std::bit_cast<uint64_t>(double{std::bit_cast<float>(static_cast<uint32_t>(bits))});
  }

  char type;
  uint8_t bytes;  // from 1 to 8
  uint16_t offset;
};

}  // namespace furrow
