#pragma once

#include <optional>

#include "record/unwind/frame_rules.h"
#include "record/unwind/stack_memory.h"

namespace furrow::unwind {

// The registers of one frame, as far as they are known. Saved ones are read only when needed.
class FrameState {
 public:
  explicit FrameState(const Registers& registers);

  [[nodiscard]] uint64_t pc() const { return pc_; }
  [[nodiscard]] uint64_t sp() const { return values_[kStackPointer]; }
  // Where on the stack `pc` was found, or 0.
  [[nodiscard]] uint64_t pc_slot() const { return pc_slot_; }

  [[nodiscard]] bool knows(Register number) const {
    return number < kRegisterCount && (known_ & bit_of(number)) != 0;
  }
  std::optional<uint64_t> value_of(Register number, StackMemory& memory) const {
    if (!knows(number)) return {};
    if ((in_memory_ & bit_of(number)) != 0) return memory.word_at(values_[number]);
    return values_[number];
  }
  void set(Register number, uint64_t value) {
    values_[number] = value;
    known_ |= bit_of(number);
    in_memory_ &= ~bit_of(number);
  }

  // Becomes the caller's state. If it cannot, it returns false and stays as it was.
  bool step(const FrameRules& rules, const Row& row, StackMemory& memory);

 private:
  // The rule's value, or the address at which that is saved.
  std::optional<uint64_t> apply(const Rule& rule, const FrameRules& rules,
                                std::optional<uint64_t> cfa, StackMemory& memory) const;

  uint64_t pc_;
  uint64_t pc_slot_ = 0;
  std::array<uint64_t, kRegisterCount> values_;
  uint32_t known_;
  uint32_t in_memory_ = 0;  // of these, `values_` has the address
};

}  // namespace furrow::unwind
