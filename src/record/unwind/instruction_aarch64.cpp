// By the Arm Architecture Reference Manual, chapter C4.
#if defined(__aarch64__)

#include <sys/ucontext.h>

#include <csignal>

#include "record/unwind/cursor.h"
#include "record/unwind/instruction.h"

namespace furrow::unwind {
namespace {

constexpr Register kLinkRegister = 30;

class Decoder {
 public:
  Decoder(uint32_t word, uint64_t address) : word_(word), address_(address) {}

  Instruction decode() {
    if (is(0xffff0000, 0)) return {.flow = Flow::kStop};
    if (is(0x1c000000, 0x14000000)) branch();
    if (is(0x1c000000, 0x10000000)) compute_with_immediate();
    if (is(0x0e000000, 0x0a000000)) compute_with_registers();
    if (is(0x0a000000, 0x08000000)) load_or_store();
    if (is(0xffa0f800, 0x04205000)) set(first(), {});  // ADDVL and ADDPL
    return instruction_;
  }

 private:
  using Flow = Instruction::Flow;

  [[nodiscard]] bool is(uint32_t mask, uint32_t bits) const { return (word_ & mask) == bits; }
  [[nodiscard]] uint64_t field(int low, int count) const {
    return word_ >> low & ((uint32_t{1} << count) - 1);
  }
  [[nodiscard]] uint64_t signed_field(int low, int count) const {
    const uint64_t sign = uint64_t{1} << (count - 1);
    return (field(low, count) ^ sign) - sign;
  }
  // Number 31 is the stack pointer to some instructions, and zero to the others.
  [[nodiscard]] Register register_at(int low) const { return static_cast<Register>(field(low, 5)); }
  [[nodiscard]] Register first() const { return register_at(0); }
  [[nodiscard]] Register base() const { return register_at(5); }
  static Register not_sp(Register number) { return number == kStackPointer ? kNoRegister : number; }

  void add(const Effect& effect) { instruction_.effects[effects_++] = effect; }
  void set(Register subject, Value value) {
    if (subject != kNoRegister) add({Effect::Kind::kSet, subject, value});
  }
  void go(Flow flow, int low, int count) {
    instruction_.flow = flow;
    instruction_.target = {kConstant, address_ + signed_field(low, count) * 4};
  }

  void branch() {
    if (is(0x7c000000, 0x14000000)) return go(field(31, 1) != 0 ? Flow::kCall : Flow::kJump, 0, 26);
    if (is(0xff000000, 0x54000000) || is(0x7e000000, 0x34000000)) return go(Flow::kBranch, 5, 19);
    if (is(0x7e000000, 0x36000000)) return go(Flow::kBranch, 5, 14);
    if (is(0xffe00000, 0xd4200000)) instruction_.flow = Flow::kStop;  // BRK
    if (!is(0xfe9f0000, 0xd61f0000)) return;
    // BR, BLR and RET, and their forms that authenticate.
    constexpr std::array kFlows = {Flow::kJump, Flow::kCall, Flow::kReturn, Flow::kStop};
    instruction_.flow = kFlows[field(21, 2)];
    instruction_.target = {base() == kStackPointer ? kLinkRegister : base()};
  }

  void compute_with_immediate() {
    if (is(0x9f000000, 0x90000000)) {  // ADRP
      const uint64_t pages = signed_field(5, 19) << 2 | field(29, 2);
      return set(not_sp(first()), {kConstant, (address_ & ~uint64_t{0xfff}) + (pages << 12)});
    }
    if (is(0xbf800000, 0x91000000)) {  // ADD and SUB
      const uint64_t amount = field(10, 12) << (12 * field(22, 1));
      return set(first(), {base(), field(30, 1) != 0 ? -amount : amount});
    }
    const uint64_t moved = field(5, 16) << (16 * field(21, 2));
    if (is(0x7f800000, 0x52800000)) return set(not_sp(first()), {kConstant, moved});  // MOVZ
    if (is(0x7f800000, 0x72800000)) return set(not_sp(first()), {first(), moved});    // MOVK
    set(is(0xff800000, 0x92000000) ? first() : not_sp(first()), {});  // AND may align the stack
  }

  void compute_with_registers() {
    const Register other = not_sp(register_at(16));
    if (is(0xffe0ffe0, 0xaa0003e0)) return set(not_sp(first()), {other});  // MOV
    if (is(0xbfe00000, 0x8b200000)) {  // ADD and SUB of an extended register
      const Effect::Kind kind = field(30, 1) != 0 ? Effect::Kind::kSubtract : Effect::Kind::kAdd;
      return add({kind, first(), {base()}, is(0xfc00, 0x6000) ? other : kNoRegister});
    }
    if (!is(0x1fe00000, 0x1a400000)) set(not_sp(first()), {});  // all but CCMP and CCMN
  }

  void load_or_store() {
    const bool is_vector = field(26, 1) != 0;
    const bool is_load = field(22, is(0x38000000, 0x38000000) && !is_vector ? 2 : 1) != 0;
    if (is(0x3a000000, 0x28000000)) {  // a pair
      const uint64_t size = is_vector ? 4U << field(30, 2) : 4U << field(31, 1);
      const uint64_t offset = signed_field(15, 7) * size;
      const uint64_t at = field(23, 2) == 1 ? 0 : offset;
      if (!is_vector) {
        // The base is loaded last, since the other load needs it.
        const bool is_base_first = first() == base();
        for (const bool is_second : {is_base_first, !is_base_first})
          move(is_load, register_at(is_second ? 10 : 0), at + (is_second ? size : 0), size == 8);
      }
      if (field(23, 1) != 0) set(base(), {base(), offset});
    } else if (is(0x3b200000, 0x38000000)) {  // with 9 bits of offset
      const uint64_t offset = signed_field(12, 9);
      if (!is_vector) move(is_load, first(), field(10, 2) == 1 ? 0 : offset, is_word());
      if (field(10, 1) != 0) set(base(), {base(), offset});
    } else if (is(0x3f000000, 0x39000000)) {  // with 12
      if (!is(0xffc00000, 0xf9800000)) move(is_load, first(), field(10, 12) * 8, is_word());
    } else if (is(0x3f200c00, 0x38200800) && !is(0xffc00000, 0xf8800000)) {  // with an index
      move(is_load, first(), 0, false);
    }
  }

  [[nodiscard]] bool is_word() const { return field(30, 2) == 3; }

  void move(bool is_load, Register subject, uint64_t offset, bool is_word) {
    if (is_load) return set(not_sp(subject), is_word ? Value{base(), offset, true} : Value{});
    if (is_word) add({Effect::Kind::kStore, not_sp(subject), {base(), offset}});
  }

  uint32_t word_;
  uint64_t address_;
  Instruction instruction_{.length = 4};
  size_t effects_ = 0;
};

}  // namespace

Instruction decode(std::string_view bytes, uint64_t address) {
  if (address % 4 != 0) return {.flow = Instruction::Flow::kStop};
  return Decoder(Cursor(bytes).take<uint32_t>(), address).decode();
}

bool is_signal_return(std::string_view code) {
  return Cursor(code).take<uint64_t>() == 0xd4000001'd2801168;  // mov x8, #139; svc #0
}

bool is_context_return(std::string_view code) {
  Cursor words(code);
  auto word = words.take<uint32_t>();
  if ((word & 0xfffff01f) == 0xd503201f) word = words.take<uint32_t>();  // a hint, such as BTI
  // mov x0, x19; cbnz x0, or cbz
  return word == 0xaa1303e0 && (words.take<uint32_t>() & 0xfe00001f) == 0xb4000000;
}

FrameRules signal_frame_rules() {
  // The stack pointer and the program counter follow the 31 others.
  const auto saved = [](Register number) {
    const size_t offset =
        sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.regs) + number * sizeof(uint64_t);
    return Rule{Rule::Kind::kSavedAt, kStackPointer, number, static_cast<int64_t>(offset)};
  };
  FrameRules rules{.is_signal_frame = true};
  for (Register number = 0; number < kRegisterCount; ++number) rules.saved.push_back(saved(number));
  rules.rows = {{0, {Rule::Kind::kIs, kStackPointer}, saved(kRegisterCount), 0, kRegisterCount}};
  return rules;
}

}  // namespace furrow::unwind

#endif
