#include "record/unwind/frame_state.h"

#include <bit>

#include "record/unwind/expression.h"

namespace furrow::unwind {
namespace {

bool is_saved(const Rule& rule) {
  return rule.kind == Rule::Kind::kSavedAt || rule.kind == Rule::Kind::kSavedAtExpression;
}

bool is_outside_frame(const Rule& rule, uint64_t address, uint64_t sp, uint64_t cfa) {
  if (rule.kind == Rule::Kind::kSavedAtExpression) return address < sp || address >= cfa;
  return rule.kind == Rule::Kind::kSavedAt && rule.base == kCfa && address < sp;
}

}  // namespace

FrameState::FrameState(const Registers& registers)
    : pc_(registers.pc), values_(registers.general), known_(registers.known) {
  set(kStackPointer, registers.sp);
}

inline std::optional<uint64_t> FrameState::apply(const Rule& rule, const FrameRules& rules,
                                                 std::optional<uint64_t> cfa,
                                                 StackMemory& memory) const {
  const auto offset = static_cast<uint64_t>(rule.offset);
  switch (rule.kind) {
    case Rule::Kind::kIs:
    case Rule::Kind::kSavedAt: {
      const std::optional<uint64_t> base = rule.base == kCfa ? cfa : value_of(rule.base, memory);
      if (!base) return {};
      return *base + offset;
    }
    case Rule::Kind::kIsExpression:
    case Rule::Kind::kSavedAtExpression:
      return evaluate(expression_of(rule, rules), cfa, *this, memory);
    default: return {};
  }
}

bool FrameState::step(const FrameRules& rules, const Row& row, StackMemory& memory) {
  const std::optional<uint64_t> cfa = apply(row.cfa, rules, {}, memory);
  if (!cfa) return false;
  std::optional<uint64_t> pc = apply(row.return_address, rules, cfa, memory);
  const uint64_t slot = pc && is_saved(row.return_address) ? *pc : 0;
  if (pc && is_saved(row.return_address)) pc = memory.word_at(slot);
  if (!pc) return false;

  // Every rule speaks of this frame's registers, so none is changed until all have been applied.
  std::array<uint64_t, kRegisterCount> values;
  uint32_t found = bit_of(kStackPointer);
  uint32_t lost = 0;
  uint32_t in_memory = 0;
  values[kStackPointer] = *cfa;
  for (const Rule& rule : rules.saved_in(row)) {
    const std::optional<uint64_t> value = apply(rule, rules, cfa, memory);
    // Tables go on saying where a register was saved after it has been popped.
    if (value && !rules.is_signal_frame && is_outside_frame(rule, *value, sp(), *cfa)) continue;
    (value ? found : lost) |= bit_of(rule.target);
    if (!value) continue;
    values[rule.target] = *value;
    if (is_saved(rule)) in_memory |= bit_of(rule.target);
  }
  if ((in_memory & bit_of(kStackPointer)) != 0) {
    const std::optional<uint64_t> saved = memory.word_at(values[kStackPointer]);
    if (!saved) return false;
    values[kStackPointer] = *saved;
    in_memory &= ~bit_of(kStackPointer);
  }
  // Stacks grow downwards, and only a signal's handler may run on another. A function that keeps
  // its return address in a register needs no frame.
  const uint64_t least = sp() + (slot != 0 ? 1 : 0);
  if (!rules.is_signal_frame && values[kStackPointer] < least) return false;

  for (uint32_t rest = found; rest != 0; rest &= rest - 1) {
    const auto number = static_cast<size_t>(std::countr_zero(rest));
    values_[number] = values[number];
  }
  known_ = (known_ & kCalleeSaved & ~lost) | found;
  in_memory_ = (in_memory_ & ~found) | in_memory;
  pc_ = plain_address(*pc);
  pc_slot_ = slot;
  return true;
}

}  // namespace furrow::unwind
