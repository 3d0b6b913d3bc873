#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace furrow::analysis {

// Finds the items of a list by their hash. It takes a quarter of the memory of a std::unordered_map
// and misses the cache once where that does three times, which matters with a million names.
class HashIndex {
 public:
  // The position of the item that `matches(position)` accepts. If there is none, it notes and
  // returns `next`, where the caller must then put the item.
  template <typename Matches>
  size_t find_or_add(uint64_t hash, size_t next, Matches matches) {
    if (4 * used_ >= 3 * slots_.size()) grow();
    Slot& slot = slot_for(tag_of(hash), matches);
    if (slot.position == kFree) {
      slot = {tag_of(hash), static_cast<uint32_t>(next)};
      ++used_;
    }
    return slot.position;
  }

  template <typename Matches>
  bool contains(uint64_t hash, Matches matches) {
    return used_ != 0 && slot_for(tag_of(hash), matches).position != kFree;
  }

  static uint64_t combine(uint64_t first, uint64_t second) { return first * kMixer + second; }

 private:
  static constexpr uint32_t kFree = ~uint32_t{0};
  static constexpr uint64_t kMixer = 0x9e3779b97f4a7c15;

  struct Slot {
    uint32_t tag = 0;
    uint32_t position = kFree;
  };

  static uint32_t tag_of(uint64_t hash) { return static_cast<uint32_t>(hash * kMixer >> 32); }

  template <typename Matches>
  Slot& slot_for(uint32_t tag, Matches matches) {
    for (size_t at = tag * slots_.size() >> 32;; at = (at + 1) & (slots_.size() - 1)) {
      Slot& slot = slots_[at];
      if (slot.position == kFree || (slot.tag == tag && matches(slot.position))) return slot;
    }
  }

  void grow() {
    std::vector<Slot> larger(std::max<size_t>(2 * slots_.size(), 16));
    for (const Slot& slot : std::exchange(slots_, std::move(larger))) {
      if (slot.position != kFree) slot_for(slot.tag, [](size_t) { return false; }) = slot;
    }
  }

  std::vector<Slot> slots_;  // a power of two of them
  size_t used_ = 0;
};

}  // namespace furrow::analysis
