#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

namespace furrow {

// A map of a fixed size from hashes to numbers, for what one thread may begin and another end.
// Calls for one key must not race, which a program sees to by ending a thing only after it has
// begun.
class LockFreeMap {
 public:
  std::optional<uint64_t> get(uint64_t key) {
    Entry* entry = find(key, key | 1);
    if (entry == nullptr) return std::nullopt;
    return std::atomic_ref(entry->value).load(std::memory_order_relaxed);
  }

  // Replaces what the key had. Returns false if there is no room.
  bool put(uint64_t key, uint64_t value) {
    Entry* entry = find(key, key | 1);
    while (entry == nullptr) {
      entry = find(key, 0);
      if (entry == nullptr) return false;
      if (uint64_t free = 0; !std::atomic_ref(entry->key).compare_exchange_strong(free, key | 1)) {
        entry = nullptr;
      }
    }
    std::atomic_ref(entry->value).store(value, std::memory_order_relaxed);
    return true;
  }

  std::optional<uint64_t> take(uint64_t key) {
    Entry* entry = find(key, key | 1);
    if (entry == nullptr) return std::nullopt;
    const uint64_t value = std::atomic_ref(entry->value).load(std::memory_order_relaxed);
    std::atomic_ref(entry->key).store(0, std::memory_order_release);
    return value;
  }

 private:
  struct Entry {
    uint64_t key;  // 0: free
    uint64_t value;
  };
  static constexpr size_t kEntries = 1 << 18;
  static constexpr size_t kReach = 32;  // a search never stops early, so removal needs no marker

  Entry* find(uint64_t key, uint64_t stored) {
    for (size_t step = 0; step < kReach; ++step) {
      Entry& entry = entries_[((key >> 1) + step) % kEntries];
      if (std::atomic_ref(entry.key).load(std::memory_order_acquire) == stored) return &entry;
    }
    return nullptr;
  }

  std::array<Entry, kEntries> entries_{};
};

}  // namespace furrow
