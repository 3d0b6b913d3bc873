// How to get from a function's registers to its caller's.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "record/unwind/registers.h"

namespace furrow::unwind {

// As a rule's base: the canonical frame address, which is the stack pointer before the call.
inline constexpr Register kCfa = 0xfe;
inline constexpr Register kNoRegister = 0xff;

struct Rule {
  enum class Kind : uint8_t {
    kUnchanged,
    kUndefined,
    kIs,       // base + offset
    kSavedAt,  // the word at base + offset
    kIsExpression,
    kSavedAtExpression,
  };

  Kind kind = Kind::kUnchanged;
  Register base = kNoRegister;
  Register target = kNoRegister;
  int64_t offset = 0;  // for an expression, that of its length in FrameRules::expressions
};

// The rules from one instruction up to the next row's.
struct Row {
  uint64_t start = 0;
  Rule cfa{};
  Rule return_address{};  // undefined in a thread's first function
  uint32_t first_saved = 0;
  uint32_t saved_count = 0;
};

// Those of one function.
struct FrameRules {
  [[nodiscard]] const Row& row_at(uint64_t address) const {
    return *std::prev(std::ranges::upper_bound(rows, address, {}, &Row::start));
  }
  [[nodiscard]] std::span<const Rule> saved_in(const Row& row) const {
    return {saved.data() + row.first_saved, row.saved_count};
  }
  [[nodiscard]] size_t bytes() const {
    return sizeof *this + rows.capacity() * sizeof(Row) + saved.capacity() * sizeof(Rule) +
           expressions.capacity();
  }

  uint64_t start = 0;
  uint64_t end = 0;
  bool is_signal_frame = false;  // its "caller" was interrupted, and made no call
  std::vector<Row> rows{};       // the first is at `start`
  std::vector<Rule> saved{};
  std::string expressions{};
};

}  // namespace furrow::unwind
