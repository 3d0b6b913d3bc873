#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace furrow {

inline constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

inline uint64_t mix(uint64_t hash, uint64_t piece) {
  const auto product = static_cast<__uint128_t>(hash * 31 + piece) * kGoldenRatio;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

template <typename Plain>
Plain load(const void* bytes) {
  Plain value{};
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// The last 1 to 8 bytes of a text, in loads that may overlap.
inline uint64_t load_tail(std::string_view text) {
  const char* end = text.data() + text.size();
  if (text.size() >= 8) return load<uint64_t>(end - 8);
  if (text.size() >= 4) {
    return uint64_t{load<uint32_t>(text.data())} << 32 | load<uint32_t>(end - 4);
  }
  uint64_t tail = 0;
  for (const char letter : text) tail = tail << 8 | static_cast<uint8_t>(letter);
  return tail;
}

inline uint64_t hash_of(uint64_t number, std::string_view text) {
  uint64_t hash = number << 16 | text.size();
  for (size_t at = 0; at + 8 < text.size(); at += 8) hash = mix(hash, load<uint64_t>(&text[at]));
  hash = mix(hash, load_tail(text));
  return hash ^ hash >> 32;
}

}  // namespace furrow
