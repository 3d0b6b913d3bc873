// Containers that need libc alone. Where memory runs out, the user is told and the program goes on.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <new>
#include <span>
#include <utility>

#include "probe/hash.h"
#include "ring/keep_errno.h"
#include "sources/mpi/library.h"

namespace furrow::mpi {

// Null on failure.
template <typename Value>
[[gnu::noinline]] Value* allocate_zeros(size_t count) {
  const ring::KeepErrno keep;
  void* memory = std::calloc(count, sizeof(Value));
  if (memory == nullptr) report_gap("some messages of MPI, because memory ran out");
  return static_cast<Value*>(memory);
}

// Keeps what is given back, for the next use.
template <typename Value>
class Pool {
 public:
  // Null on failure.
  template <typename Make>
  Value* make(Make value) {
    Slot* slot = free_ != nullptr ? std::exchange(free_, free_->next) : allocate_zeros<Slot>(1);
    return slot != nullptr ? new (slot) Value(value()) : nullptr;
  }
  void give_back(Value* value) {
    Slot* const slot = new (value) Slot;  // with braces, GCC clears all of it
    slot->next = std::exchange(free_, slot);
  }

 private:
  union Slot {
    Slot* next;
    alignas(Value) std::array<std::byte, sizeof(Value)> value;
  };
  Slot* free_ = nullptr;
};

// A hash table whose keys are never 0.
template <typename Value>
class Table {
 public:
  [[nodiscard]] bool is_empty() const { return size_ == 0; }

  // A zero value if there is none.
  [[nodiscard]] Value find(uint64_t key) const {
    return is_empty() ? Value{} : entry_for(key).value;
  }

  // Adds a zero value if there is none. The reference lasts until the table changes.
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

  [[nodiscard]] size_t home_of(uint64_t key) const { return (key * probe::kGoldenRatio) >> shift_; }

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

// An array for the length of a call, with no values yet. It is empty on failure.
template <typename Value>
class Scratch {
 public:
  explicit Scratch(size_t size)  // NOLINT(*-member-init)
      : values_(size <= few_.size() ? few_.data() : allocate_zeros<Value>(size)),
        size_(values_ != nullptr ? size : 0) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    if (values_ != few_.data()) std::free(values_);
  }

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] Value* begin() const { return values_; }
  [[nodiscard]] Value* end() const { return values_ + size_; }
  Value& operator[](size_t index) const { return values_[index]; }

 private:
  std::array<Value, 32> few_;
  Value* values_;
  size_t size_;
};

}  // namespace furrow::mpi
