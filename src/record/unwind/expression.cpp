#include "record/unwind/expression.h"

#include <dwarf.h>

#include "record/unwind/cursor.h"

namespace furrow::unwind {
namespace {

std::optional<uint64_t> combine(uint8_t operation, uint64_t left, uint64_t right) {
  const auto signed_left = static_cast<int64_t>(left);
  const auto signed_right = static_cast<int64_t>(right);
  switch (operation) {
    case DW_OP_plus: return left + right;
    case DW_OP_minus: return left - right;
    case DW_OP_mul: return left * right;
    case DW_OP_and: return left & right;
    case DW_OP_or: return left | right;
    case DW_OP_xor: return left ^ right;
    case DW_OP_shl: return right < 64 ? left << right : 0;
    case DW_OP_shr: return right < 64 ? left >> right : 0;
    case DW_OP_shra: return static_cast<uint64_t>(signed_left >> std::min<uint64_t>(right, 63));
    case DW_OP_eq: return left == right;
    case DW_OP_ne: return left != right;
    case DW_OP_lt: return signed_left < signed_right;
    case DW_OP_le: return signed_left <= signed_right;
    case DW_OP_gt: return signed_left > signed_right;
    case DW_OP_ge: return signed_left >= signed_right;
    default: return {};
  }
}

class Evaluation {
 public:
  Evaluation(std::string_view expression, const FrameState& frame, StackMemory& memory)
      : expression_(expression), code_(expression), frame_(frame), memory_(memory) {}

  std::optional<uint64_t> run(std::optional<uint64_t> first) {
    constexpr int kMostSteps = 64;
    if (first) push(first);
    for (int steps = 0; steps < kMostSteps && !code_.is_at_end(); ++steps)
      step(code_.take<uint8_t>());
    const uint64_t result = pop();
    if (code_.has_failed() || !code_.is_at_end()) return {};
    return result;
  }

 private:
  void step(uint8_t operation) {
    if (operation >= DW_OP_lit0 && operation <= DW_OP_lit31) return push(operation - DW_OP_lit0);
    if (operation >= DW_OP_breg0 && operation <= DW_OP_breg31)
      return push_register(operation - uint64_t{DW_OP_breg0});
    switch (operation) {
      case DW_OP_nop: return;
      case DW_OP_bregx: return push_register(code_.take_uleb());
      case DW_OP_const1u: return push(code_.take<uint8_t>());
      case DW_OP_const1s: return push(code_.take_wide<int8_t>());
      case DW_OP_const2u: return push(code_.take<uint16_t>());
      case DW_OP_const2s: return push(code_.take_wide<int16_t>());
      case DW_OP_const4u: return push(code_.take<uint32_t>());
      case DW_OP_const4s: return push(code_.take_wide<int32_t>());
      case DW_OP_const8u:
      case DW_OP_const8s: return push(code_.take<uint64_t>());
      case DW_OP_constu: return push(code_.take_uleb());
      case DW_OP_consts: return push(code_.take_sleb());
      case DW_OP_dup: return push(peek(0));
      case DW_OP_over: return push(peek(1));
      case DW_OP_pick: return push(peek(code_.take<uint8_t>()));
      case DW_OP_drop: pop(); return;
      case DW_OP_deref: return push(memory_.word_at(pop()));
      case DW_OP_neg: return push(-pop());
      case DW_OP_not: return push(~pop());
      case DW_OP_plus_uconst: return push(pop() + code_.take_uleb());
      case DW_OP_skip: return jump_if(true);
      case DW_OP_bra: return jump_if(pop() != 0);
      default: break;
    }
    const uint64_t right = pop();
    const uint64_t left = pop();
    if (operation != DW_OP_swap) return push(combine(operation, left, right));
    push(right);
    push(left);
  }

  void push_register(uint64_t column) {
    std::optional<uint64_t> value;
    if (column < kRegisterCount) value = frame_.value_of(static_cast<Register>(column), memory_);
    if (column == kRegisterCount) value = frame_.pc();  // as a PLT's rule asks
    push(value ? std::optional(*value + code_.take_sleb()) : std::nullopt);
  }

  void jump_if(bool is_taken) {
    const uint64_t distance = code_.take_wide<int16_t>();
    const uint64_t target = code_.address() + distance;
    if (!is_taken || code_.has_failed()) return;
    if (target > expression_.size()) return code_.fail();
    code_ = Cursor(expression_.substr(target), target);
  }

  void push(std::optional<uint64_t> value) {
    if (!value || depth_ == stack_.size()) return code_.fail();
    stack_[depth_++] = *value;
  }
  [[nodiscard]] std::optional<uint64_t> peek(size_t below) const {
    if (below >= depth_) return {};
    return stack_[depth_ - 1 - below];
  }
  uint64_t pop() {
    if (depth_ != 0) return stack_[--depth_];
    code_.fail();
    return 0;
  }

  std::string_view expression_;
  Cursor code_;
  const FrameState& frame_;
  StackMemory& memory_;
  std::array<uint64_t, 16> stack_{};
  size_t depth_ = 0;
};

}  // namespace

std::string_view expression_of(const Rule& rule, const FrameRules& rules) {
  Cursor cursor(std::string_view(rules.expressions).substr(static_cast<size_t>(rule.offset)));
  return cursor.take_bytes(cursor.take_uleb());
}

std::optional<uint64_t> evaluate(std::string_view expression, std::optional<uint64_t> first,
                                 const FrameState& frame, StackMemory& memory) {
  return Evaluation(expression, frame, memory).run(first);
}

}  // namespace furrow::unwind
