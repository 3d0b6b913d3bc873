#include "record/unwind/machine.h"

namespace furrow::unwind {

Machine::Machine() {
  for (Register number = 0; number < kRegisterCount; ++number) registers_[number] = {number};
}

Value Machine::value_of(const Value& operand) const {
  if (operand.base >= kRegisterCount) return operand;
  const Value& base = registers_[operand.base];
  if (operand.offset == 0 && !operand.is_loaded) return base;
  if (!base.is_known() || base.is_loaded) return {};
  const Value sum{base.base, base.offset + operand.offset};
  if (!operand.is_loaded) return sum;
  const auto stored = std::ranges::find(stored_, sum, &Stored::address);
  return stored != stored_.end() ? stored->value : Value{sum.base, sum.offset, true};
}

void Machine::store(const Value& address, const Value& value) {
  // Registers are saved first, and what comes after so many is data.
  constexpr size_t kMostStored = 32;
  if (!address.is_known() || address.is_loaded) return;
  if (const auto old = std::ranges::find(stored_, address, &Stored::address);
      old != stored_.end()) {
    old->value = value;
  } else if (stored_.size() < kMostStored) {
    stored_.push_back({address, value});
  }
}

void Machine::run(const Instruction& instruction) {
  for (const auto& [kind, subject, value, other] : instruction.effects) {
    switch (kind) {
      case Effect::Kind::kNone: break;
      case Effect::Kind::kSet: registers_[subject] = value_of(value); break;
      case Effect::Kind::kStore:
        store(value_of({value.base, value.offset}), value_of({subject}));
        break;
      case Effect::Kind::kAdd:
      case Effect::Kind::kSubtract: {
        const Value amount = value_of({other});
        const uint64_t offset = kind == Effect::Kind::kAdd ? amount.offset : -amount.offset;
        registers_[subject] =
            amount.is_offset_from(kConstant) ? value_of({value.base, offset}) : Value{};
      }
    }
  }
  if (instruction.flow != Instruction::Flow::kCall) return;
  for (Register number = 0; number < kRegisterCount; ++number) {
    if (number != kStackPointer && (kCalleeSaved & bit_of(number)) == 0) registers_[number] = {};
  }
}

}  // namespace furrow::unwind
