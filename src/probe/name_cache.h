#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

#include "model/operations.h"
#include "ring/layout.h"

namespace furrow::probe {

// The names that a thread has sent down its ring, and the slot of each. Its size is fixed: when it
// is full it forgets everything, and names are sent again. All zeros is an empty cache.
class NameCache {
 public:
  static constexpr uint32_t kMissing = ring::kSlots;

  struct Key {
    Key(Operation operation, std::string_view bytes);
    Operation operation;
    std::string_view bytes;
    uint64_t hash;
  };

  [[nodiscard]] uint32_t find(const Key& key) const;
  uint32_t add(const Key& key);
  void clear();

  // A short cut by address, for the one operation of a source that is worth it. Callers reuse
  // buffers, so the bytes are compared too. Both lookups return a kEvent tag, or 0.
  void remember(const char* name, uint32_t slot);

  // Calls nothing, and so finds short names only.
  [[nodiscard]] __attribute__((no_sanitize("address", "thread"))) ring::Word recall_short(
      const char* name) const {
    const Recent& recent = recent_[place_of(name)];
    if (recent.short_key != key_of(name)) return 0;
#if defined(__SSE2__)
    // This reads past the terminator, but `remember` saw to it that it stays on the same page.
    uint32_t equal = 0;
    for (size_t at = 0; at < kShortBytes; at += sizeof(__m128i)) {
      const __m128i given = *reinterpret_cast<const __m128i_u*>(name + at);
      const __m128i known = *reinterpret_cast<const __m128i*>(&recent.start[at]);
      equal |= static_cast<uint32_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(given, known))) << at;
    }
    return (~equal & recent.significant) == 0 ? recent.tag : 0;
#else
    return std::strcmp(name, recent.start.data()) == 0 ? recent.tag : 0;
#endif
  }

  // Finds the rest.
  [[nodiscard]] ring::Word recall_long(const char* name) const {
    const Recent& recent = recent_[place_of(name)];
    const bool was_compared = recent.short_key != 0;
    return recent.key == key_of(name) && !was_compared &&
                   std::strcmp(name, &text_[recent.text_offset]) == 0
               ? recent.tag
               : 0;
  }

  // By content, for a name that has moved or a buffer that holds one name after another.
  ring::Word recall_by_content(Operation operation, const char* name);

 private:
  static constexpr int kRecentBits = 10;
  static constexpr size_t kShortBytes = 32;
  static constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

  struct alignas(ring::kCacheLine) Recent {
    std::array<char, kShortBytes> start;
    uintptr_t short_key;
    uint32_t significant;  // one bit for each byte of `start`, up to the terminator
    uint32_t tag;
    uintptr_t key;
    uint32_t text_offset;
    uint32_t rival_slot;  // of the name that was last found here in place of the remembered one
  };

  struct Entry {
    uint32_t hash;
    uint32_t offset;
    uint16_t bytes;
    Operation operation;
  };

  // Inverted, so that a null name does not match an empty entry.
  static uintptr_t key_of(const char* name) { return ~reinterpret_cast<uintptr_t>(name); }
  static size_t place_of(const char* name) {
    return (reinterpret_cast<uintptr_t>(name) * kGoldenRatio) >> (64 - kRecentBits);
  }

  uint32_t used_slots_;
  uint32_t used_text_;
  std::array<Recent, 1 << kRecentBits> recent_;
  std::array<uint16_t, size_t{2} * ring::kSlots> index_;  // slot + 1, by hash
  std::array<Entry, ring::kSlots> entries_;
  std::array<char, 256 << 10> text_;
};

}  // namespace furrow::probe
