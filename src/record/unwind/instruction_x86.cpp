// By Intel's Software Developer's Manual, volume 2, chapter 2 and appendix A.
#if defined(__x86_64__)

#include <sys/ucontext.h>

#include "record/unwind/cursor.h"
#include "record/unwind/instruction.h"

namespace furrow::unwind {
namespace {

// What follows each opcode:
//   .  nothing            b  1 byte       B  ModRM and 1 byte        t  as B for TEST, or else as m
//   m  ModRM              w  2 bytes      Z  ModRM, and 2 or 4       T  as Z for TEST, or else as m
//   x  no instruction     d  4 bytes      z  2 or 4, by the size     v  2, 4 or 8
//                         q  8 bytes
constexpr std::string_view kAfterOpcode =
    "mmmmbzxxmmmmbzxxmmmmbzxxmmmmbzxxmmmmbzxxmmmmbzxxmmmmbzxxmmmmbzxx"
    "xxxxxxxxxxxxxxxx................xxxmxxxxzZbB....bbbbbbbbbbbbbbbb"
    "BZxBmmmmmmmmmmmm..........x.....qqqq....bz......bbbbbbbbvvvvvvvv"
    "BBw.xxBZx.xxxbxxmmmmxxx.mmmmmmmmbbbbbbbbddxb....xxxxx.tT......mm";
constexpr std::string_view kAfterEscapedOpcode =
    "mmmmx.....xxxm.Bmmmmmmmmmmmmmmmmmmmmxxxxmmmmmmmm......x.xxxxxxxx"
    "mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmBBBBmmm.mmmmmmmm"
    "ddddddddddddddddmmmmmmmmmmmmmmmm...mBmxx...mBmmmmmmmmmmmmxBmmmmm"
    "mmBmBBBm........mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmx";
static_assert(kAfterOpcode.size() == 256 && kAfterEscapedOpcode.size() == 256);

constexpr std::string_view kPrefixes = "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3";
constexpr std::string_view kEndBranch = "\xf3\x0f\x1e\xfa";
constexpr std::array<Register, 16> kDwarfNumbers = {0, 2, 1,  3,  7,  6,  4,  5,
                                                    8, 9, 10, 11, 12, 13, 14, 15};

class Decoder {
 public:
  Decoder(std::string_view bytes, uint64_t address)
      : code_(bytes.substr(0, kLongestInstruction), address), start_(address) {}

  Instruction decode() {
    take_opcode();
    take_operands();
    if (code_.has_failed()) return {.flow = Flow::kStop};
    if (operand_.base == kConstant) operand_.offset += code_.address();
    instruction_.length = static_cast<uint8_t>(code_.address() - start_);
    if (map_ == 0) interpret();
    if (map_ == 1 && !is_vector_ && opcode_ >> 4 == 8) go(Flow::kBranch);
    return instruction_;
  }

 private:
  using Flow = Instruction::Flow;
  enum Rex : uint8_t { kB = 1, kX = 2, kR = 4, kW = 8 };

  uint8_t byte() { return code_.take<uint8_t>(); }

  void take_opcode() {
    for (opcode_ = byte();; opcode_ = byte()) {
      const bool is_rex = opcode_ >> 4 == 4;
      if (!is_rex && kPrefixes.find(static_cast<char>(opcode_)) == std::string_view::npos) break;
      rex_ = is_rex ? opcode_ : 0;
      is_16_bits_ |= opcode_ == 0x66;
      has_segment_ |= opcode_ == 0x64 || opcode_ == 0x65;
    }
    is_vector_ = opcode_ == 0xc4 || opcode_ == 0xc5 || opcode_ == 0x62;
    if (is_vector_) {  // VEX of three bytes or two, and EVEX
      const uint8_t first = byte();
      map_ = opcode_ == 0xc5 ? 1 : first & 7;
      if (map_ == 0) code_.fail();
      code_.take_bytes(opcode_ == 0xc5 ? 0 : opcode_ == 0xc4 ? 1 : 2);
      opcode_ = byte();
    } else if (opcode_ == 0x0f) {
      opcode_ = byte();
      map_ = opcode_ == 0x38 ? 2 : opcode_ == 0x3a ? 3 : 1;
      if (map_ != 1) opcode_ = byte();
    }
  }

  void take_operands() {
    char form = map_ == 3 ? 'B' : 'm';
    if (map_ <= 1) form = (map_ == 0 ? kAfterOpcode : kAfterEscapedOpcode)[opcode_];
    if (std::string_view("mBZtT").find(form) != std::string_view::npos) take_modrm();
    if ((form == 't' || form == 'T') && extension_ > 1) return;
    if (form == 'v') form = is_wide() ? 'q' : 'z';
    if (form == 'z' || form == 'Z' || form == 'T') form = is_16_bits_ && !is_wide() ? 'w' : 'd';
    switch (form) {
      case 'x': return code_.fail();
      case 'b':
      case 'B':
      case 't': immediate_ = code_.take_wide<int8_t>(); break;
      case 'w': immediate_ = code_.take<uint16_t>(); break;
      case 'd': immediate_ = code_.take_wide<int32_t>(); break;
      case 'q': immediate_ = code_.take<uint64_t>(); break;
      default: break;
    }
  }

  void take_modrm() {
    const uint8_t modrm = byte();
    const int mode = modrm >> 6;
    extension_ = modrm >> 3 & 7;
    register_ = named(extension_, kR);
    operand_ = {named(modrm, kB), 0, mode != 3};
    if (mode == 3) return;
    bool has_long_offset = mode == 2;
    if ((modrm & 7) == 4) {
      const uint8_t sib = byte();
      const bool has_base = mode != 0 || (sib & 7) != 5;
      const bool has_index = named(sib >> 3, kX) != kStackPointer;
      operand_.base = has_base && !has_index ? named(sib, kB) : kNoRegister;
      has_long_offset |= !has_base;
    } else if (mode == 0 && (modrm & 7) == 5) {
      operand_.base = kConstant;  // it counts from the next instruction
      has_long_offset = true;
    }
    if (mode == 1) operand_.offset = code_.take_wide<int8_t>();
    if (has_long_offset) operand_.offset = code_.take_wide<int32_t>();
    if (has_segment_) operand_.base = kNoRegister;
  }

  void interpret() {
    const Register in_opcode = named(opcode_, kB);
    switch (opcode_ & 0xf8) {
      case 0x50: return push(in_opcode);
      case 0x58: return pop(in_opcode);
      case 0x70:
      case 0x78: return go(Flow::kBranch);
      // A stack may be aligned by clearing the pointer's lowest byte, which takes a REX to name.
      case 0xb0: return set(rex_ != 0 ? in_opcode : kNoRegister, {});
      case 0xb8: return set(in_opcode, {});
      default: break;
    }
    if (opcode_ < 0x38 && (opcode_ & 7) == 1) return set_operand({});  // arithmetic
    if (opcode_ < 0x38 && (opcode_ & 7) == 0 && rex_ != 0) return set_operand({});
    if (opcode_ < 0x38 && (opcode_ & 7) == 3) return set(register_, {});
    if (opcode_ >= 0xe0 && opcode_ <= 0xe3) return go(Flow::kBranch);
    switch (opcode_) {
      case 0x68:
      case 0x6a:
      case 0x9c: return push(kNoRegister);
      case 0x8f: return pop(operand_.is_loaded ? kNoRegister : operand_.base);
      case 0x9d: return pop(kNoRegister);
      case 0x81:
      case 0x83: return compute_with_immediate();
      case 0x87: set(register_, {}); return set_operand({});
      case 0xc7: return set_operand({});
      case 0x89:
        if (is_wide() && operand_.is_loaded) add({Effect::Kind::kStore, register_, operand_});
        return set_operand(if_wide({register_}));
      case 0x8b: return set(register_, if_wide(operand_));
      case 0x8d: return set(register_, if_wide({operand_.base, operand_.offset}));
      case 0xc9: set(kStackPointer, {kFramePointer}); return pop(kFramePointer);
      case 0xc2:
      case 0xc3:
        instruction_.flow = Flow::kReturn;
        instruction_.target = {kStackPointer, 0, true};
        return set(kStackPointer, {kStackPointer, 8 + immediate_});
      case 0xe8: return go(Flow::kCall);
      case 0xe9:
      case 0xeb: return go(Flow::kJump);
      case 0xff:
        if (extension_ == 6) return push(kNoRegister);
        if (extension_ != 2 && extension_ != 4) return set_operand({});
        instruction_.flow = extension_ == 2 ? Flow::kCall : Flow::kJump;
        instruction_.target = operand_;
        return;
      default: return;
    }
  }

  void compute_with_immediate() {
    enum Operation : uint8_t { kAdd = 0, kSubtract = 5, kCompare = 7 };
    if (extension_ == kCompare) return;
    if (extension_ != kAdd && extension_ != kSubtract) return set_operand({});
    set_operand(if_wide({operand_.base, extension_ == kAdd ? immediate_ : -immediate_}));
  }

  [[nodiscard]] bool is_wide() const { return (rex_ & kW) != 0; }
  [[nodiscard]] Value if_wide(Value value) const { return is_wide() ? value : Value{}; }
  [[nodiscard]] Register named(int bits, Rex extension) const {
    return kDwarfNumbers[static_cast<size_t>((bits & 7) | ((rex_ & extension) != 0 ? 8 : 0))];
  }

  void add(const Effect& effect) { instruction_.effects[effects_++] = effect; }
  void set(Register subject, Value value) {
    if (subject != kNoRegister) add({Effect::Kind::kSet, subject, value});
  }
  void set_operand(Value value) {
    if (!operand_.is_loaded) set(operand_.base, value);
  }
  void push(Register subject) {
    set(kStackPointer, {kStackPointer, -uint64_t{8}});
    add({Effect::Kind::kStore, subject, {kStackPointer}});
  }
  void pop(Register subject) {
    set(subject, {kStackPointer, 0, true});
    if (subject != kStackPointer) set(kStackPointer, {kStackPointer, 8});
  }
  void go(Flow flow) {
    instruction_.flow = flow;
    instruction_.target = {kConstant, code_.address() + immediate_};
  }

  Cursor code_;
  uint64_t start_;
  uint8_t rex_ = 0;
  bool is_16_bits_ = false;
  bool has_segment_ = false;
  bool is_vector_ = false;
  int map_ = 0;
  uint8_t opcode_ = 0;
  int extension_ = 0;                // ModRM's middle field, as more of the opcode
  Register register_ = kNoRegister;  // and as a register
  Value operand_;
  uint64_t immediate_ = 0;
  Instruction instruction_;
  size_t effects_ = 0;
};

}  // namespace

Instruction decode(std::string_view bytes, uint64_t address) {
  return Decoder(bytes, address).decode();
}

bool is_signal_return(std::string_view code) {
  using namespace std::string_view_literals;
  return code.starts_with("\x48\xc7\xc0\x0f\0\0\0\x0f\x05"sv);  // mov $15, %rax; syscall
}

bool is_context_return(std::string_view code) {
  if (code.starts_with(kEndBranch)) code.remove_prefix(kEndBranch.size());
  return code.starts_with("\x48\x89\xdc");  // mov %rbx, %rsp
}

FrameRules signal_frame_rules() {
  const auto saved = [](size_t index, Register target) {
    const size_t offset = offsetof(ucontext_t, uc_mcontext.gregs) + index * sizeof(greg_t);
    return Rule{Rule::Kind::kSavedAt, kStackPointer, target, static_cast<int64_t>(offset)};
  };
  FrameRules rules{.is_signal_frame = true};
  for (const size_t index : {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP,
                             REG_R8, REG_R9, REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15})
    rules.saved.push_back(saved(index, static_cast<Register>(rules.saved.size())));
  rules.rows = {
      {0, {Rule::Kind::kIs, kStackPointer}, saved(REG_RIP, kNoRegister), 0, kRegisterCount}};
  return rules;
}

}  // namespace furrow::unwind

#endif
