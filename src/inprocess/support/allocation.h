// Memory from libc alone. Where it runs out, the user is told and the program goes on.
#pragma once

#include <array>
#include <cstddef>
#include <cstdlib>
#include <new>
#include <utility>

#include "common/support/keep_errno.h"

namespace furrow {

// Set by a source that has a way to tell the user.
inline void (*report_no_memory)() = nullptr;

// Null on failure.
template <typename Value>
[[gnu::noinline]] Value* allocate_zeros(size_t count) {
  const KeepErrno keep;
  void* memory = std::calloc(count, sizeof(Value));
  if (memory == nullptr && report_no_memory != nullptr) report_no_memory();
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

}  // namespace furrow
