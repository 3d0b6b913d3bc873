#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "inprocess/support/allocation.h"
#include "inprocess/support/hash.h"

namespace furrow {

// A map that grows, for one thread at a time. Keys are never 0.
template <typename Value>
class HashMap {
 public:
  [[nodiscard]] bool is_empty() const { return size_ == 0; }

  // A zero value if there is none.
  [[nodiscard]] Value find(uint64_t key) const {
    return is_empty() ? Value{} : entry_for(key).value;
  }

  // Adds a zero value if there is none. The reference lasts until the map changes.
  Value& operator[](uint64_t key) {
    if (2 * size_ >= mask_ && !grow()) [[unlikely]] {
      return nowhere_ = {};
    }
    Entry& entry = entry_for(key);
    if (entry.key == 0) ++size_;
    entry.key = key;
    return entry.value;
  }

  // Only if the key still has this value.
  void erase(uint64_t key, Value value) {
    if (is_empty() || entry_for(key).value != value) return;
    auto hole = static_cast<size_t>(&entry_for(key) - entries_);
    // Later entries move up, unless that would put them before their home.
    for (size_t at = (hole + 1) & mask_; entries_[at].key != 0; at = (at + 1) & mask_) {
      if (((at - home_of(entries_[at].key)) & mask_) < ((at - hole) & mask_)) continue;
      entries_[std::exchange(hole, at)] = entries_[at];
    }
    entries_[hole] = {};
    --size_;
  }

  void clear() {
    std::free(entries_);
    *this = {};
  }

 private:
  struct Entry {
    uint64_t key;
    Value value;
  };

  [[nodiscard]] size_t home_of(uint64_t key) const { return (key * kGoldenRatio) >> shift_; }

  [[nodiscard]] Entry& entry_for(uint64_t key) const {
    size_t at = home_of(key);
    while (entries_[at].key != key && entries_[at].key != 0) at = (at + 1) & mask_;
    return entries_[at];
  }

  [[gnu::noinline]] bool grow() {
    const size_t capacity = std::max<size_t>(2 * (mask_ + 1), 16);
    auto* const larger = allocate_zeros<Entry>(capacity);
    if (larger == nullptr) return false;
    const std::span old(entries_, entries_ != nullptr ? mask_ + 1 : 0);
    entries_ = larger;
    mask_ = capacity - 1;
    shift_ = std::countl_zero(mask_);
    for (const Entry& entry : old) {
      if (entry.key != 0) entry_for(entry.key) = entry;
    }
    std::free(old.data());
    return true;
  }

  Entry* entries_ = nullptr;
  size_t mask_ = 0;
  size_t size_ = 0;
  int shift_ = 0;
  Value nowhere_{};
};

}  // namespace furrow
