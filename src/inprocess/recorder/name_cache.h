#pragma once

#include <furrow/detail/link.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

#include "common/model/operations.h"
#include "common/ring/layout.h"
#include "inprocess/recorder/selection.h"
#include "inprocess/support/hash.h"

namespace furrow::recorder {

// A range's attributes, such as its colour, packed into a number. The cache's key is the name and
// this. No two sources may give the same number, and zero is ROCTx's.
enum class Style : uint64_t {};

// The names that a thread has sent down its ring, and the slot of each. Its size is fixed: when it
// is full it forgets everything, and names are sent again. All zeros is an empty cache.
class NameCache {
 public:
  static constexpr uint32_t kMissing = ring::kSlots;

  struct Key {
    Key(Operation operation, Stack stack, std::string_view bytes)
        : operation(operation),
          stack(stack),
          bytes(bytes),
          hash(hash_of(static_cast<uint64_t>(operation), bytes)) {}

    Operation operation;
    Stack stack;
    std::string_view bytes;  // the name and its tags
    uint64_t hash;
  };

  [[nodiscard]] uint32_t find(const Key& key) const;
  uint32_t add(const Key& key, selection::Verdict verdict = selection::Verdict::kWanted);
  [[nodiscard]] selection::Verdict verdict_of(uint32_t slot) const {
    return entries_[slot].verdict;
  }
  void clear();
  // For a new cache. A fresh page that is read before it is written faults twice.
  void touch() { used_slots_ = 0; }

  // A short cut by address, for ranges. Callers reuse buffers, so the bytes are compared too. Each
  // way to recall returns a kEvent tag with the verdict above it, or 0.
  void remember(const char* name, uint32_t slot, Style style = {});
  static selection::Verdict verdict_in(ring::Word tag) {
    return static_cast<selection::Verdict>(tag >> ring::kValueShift);
  }

  // Calls nothing, and so finds short names only.
  [[nodiscard]] __attribute__((no_sanitize("address", "thread"))) ring::Word recall_short(
      const char* name, Style style = {}) const {
    const Recent& recent = recent_[place_of(name, style)];
    if (recent.key != short_key(name) || recent.style != style) return 0;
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

  // Finds long ones too.
  [[nodiscard]] ring::Word recall(const char* name, Style style = {}) const {
    const Recent& recent = recent_[place_of(name, style)];
    if (recent.key != long_key(name)) return recall_short(name, style);
    const bool is_same =
        recent.style == style && std::strcmp(name, &text_[recent.text_offset]) == 0;
    return is_same ? recent.tag : 0;
  }

  // For a name with no tags that has moved, or a buffer that holds one name after another.
  ring::Word recall_by_content(Operation operation, const char* name, Style style = {});

  // A short cut for a site with no tags. Programs run long between the events of OpenMP, so what
  // counts is that it touches one cache line, where `find` touches three.
  [[nodiscard]] uint32_t recall_site(Operation operation, const void* site) const {
    const RecentSite& recent = sites_[place_of(operation, site)];
    return recent.site == site && recent.operation == operation ? recent.slot : kMissing;
  }
  void remember_site(Operation operation, const void* site, uint32_t slot) {
    has_sites_ = true;
    sites_[place_of(operation, site)] = {site, operation, slot};
  }

  // For the code that furrow/instrumentation.h inlines, which compares no bytes.
  void remember_literal(uintptr_t key, ring::Word tag);
  [[nodiscard]] const furrow_literal* literals() const { return literals_.data(); }

 private:
  static constexpr int kRecentBits = 10;
  static constexpr size_t kShortBytes = 32;

  struct alignas(ring::kCacheLine) Recent {
    std::array<char, kShortBytes> start;
    uintptr_t key;
    Style style;
    uint32_t significant;  // one bit for each byte of `start`, up to the terminator
    uint32_t tag;
    uint32_t text_offset;
    uint32_t rival_slot;  // of the name that was last found here in place of the remembered one
  };

  struct RecentSite {
    const void* site;  // never null
    Operation operation;
    uint32_t slot;
  };

  struct Entry {
    uint32_t hash;
    uint32_t offset;
    uint16_t bytes;
    Operation operation;
    Stack stack;
    selection::Verdict verdict;
  };

  // Inverted, so that a null name does not match an empty entry.
  static uintptr_t short_key(const char* name) { return ~reinterpret_cast<uintptr_t>(name); }
  static uintptr_t long_key(const char* name) {
    return short_key(name) ^ uintptr_t { 1 } << 63;
  }
  static size_t place_of(const char* name, Style style) {
    const uint64_t both = reinterpret_cast<uintptr_t>(name) + static_cast<uint64_t>(style);
    return (both * kGoldenRatio) >> (64 - kRecentBits);
  }
  // A site's operations lie side by side.
  static size_t place_of(Operation operation, const void* site) {
    return (place_of(static_cast<const char*>(site), {}) + static_cast<size_t>(operation)) %
           (1 << kRecentBits);
  }
  [[nodiscard]] uint32_t tag_of(uint32_t slot) const;

  std::array<Recent, 1 << kRecentBits> recent_;
  std::array<RecentSite, 1 << kRecentBits> sites_;
  std::array<furrow_literal, FURROW_LITERALS> literals_;
  std::array<uint16_t, size_t{2} * ring::kSlots> index_;  // slot + 1, by hash
  // On the page of the first entries, since a thread pays for each page that it touches.
  uint32_t used_slots_;
  uint32_t used_text_;
  bool has_literals_;
  bool has_sites_;
  std::array<Entry, ring::kSlots> entries_;
  std::array<char, 256 << 10> text_;
};

}  // namespace furrow::recorder
