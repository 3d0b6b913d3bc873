#pragma once

#include <cstring>
#include <optional>
#include <span>

#include "record/unwind/memory.h"

namespace furrow::unwind {

// A thread's stack for one unwinding: the copy, and beyond it the live memory, in a few large
// reads.
class StackMemory {
 public:
  // `top` is where the thread's last stack ended, or 0.
  StackMemory(uint64_t sp, std::span<const char> copy, const Memory& live, uint64_t top)
      : copy_{sp, copy}, live_(live), top_(top) {}

  std::optional<uint64_t> word_at(uint64_t address) {
    if (copy_.holds(address)) return copy_.word_at(address);
    if (!window_.holds(address) && !move_window(address)) return {};
    return window_.word_at(address);
  }

  [[nodiscard]] bool is_copied(uint64_t address) const { return copy_.holds(address); }
  [[nodiscard]] bool has_left_copy() const { return reads_ != 0; }
  // Whether those bytes of the copy are the same in the live memory.
  [[nodiscard]] bool is_unchanged(uint64_t address, size_t count) const;
  [[nodiscard]] uint64_t end_of_copy() const { return copy_.start + copy_.bytes.size(); }

 private:
  struct Part {
    [[nodiscard]] bool holds(uint64_t address) const {
      return bytes.size() >= sizeof(uint64_t) && address - start <= bytes.size() - sizeof(uint64_t);
    }
    [[nodiscard]] uint64_t word_at(uint64_t address) const {
      uint64_t word = 0;
      std::memcpy(&word, bytes.data() + (address - start), sizeof word);
      return word;
    }

    uint64_t start = 0;
    std::span<const char> bytes{};
  };

  bool move_window(uint64_t address);

  Part copy_;
  Part window_;
  const Memory& live_;
  uint64_t top_;
  size_t reads_ = 0;
  size_t bytes_read_ = 0;
};

}  // namespace furrow::unwind
