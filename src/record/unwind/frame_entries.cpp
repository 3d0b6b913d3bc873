#include "record/unwind/frame_entries.h"

#include <dwarf.h>

namespace furrow::unwind {
namespace {

// Runs call frame instructions, and keeps each row that they make.
class RowWriter {
 public:
  RowWriter(const Cie& cie, FrameRules& rules) : cie_(cie), rules_(rules), address_(rules.start) {}

  bool write(Cursor instructions) {
    if (!run(Cursor(cie_.instructions))) return false;
    initial_ = state_;
    if (!run(instructions)) return false;
    move_to(rules_.end);
    return true;
  }

 private:
  using Kind = Rule::Kind;
  static constexpr size_t kMostRemembered = 64;
  static constexpr size_t kMostRules = size_t{1} << 18;

  struct State {
    Rule cfa{};
    // The one after the general registers is x86's return address.
    std::array<Rule, kRegisterCount + 1> columns{};
  };

  static Register register_of(uint64_t column) {
    return column < kRegisterCount ? static_cast<Register>(column) : kNoRegister;
  }

  bool run(Cursor code) {
    while (!code.is_at_end() && address_ < rules_.end) {
      const auto operation = code.take<uint8_t>();
      const uint64_t operand = operation & 0x3fU;
      switch (operation & 0xc0) {
        case DW_CFA_advance_loc: advance(operand); break;
        case DW_CFA_offset: set(operand, from_cfa(Kind::kSavedAt, code.take_uleb())); break;
        case DW_CFA_restore: restore(operand); break;
        default: run_extended(operation, code);
      }
      if (rules_.rows.size() + rules_.saved.size() > kMostRules) return false;
    }
    return !code.has_failed();
  }

  void run_extended(uint8_t operation, Cursor& code) {
    switch (operation) {
      case DW_CFA_nop:
      case DW_CFA_AARCH64_negate_ra_state: break;  // every return address is stripped
      case DW_CFA_GNU_args_size: code.take_uleb(); break;
      case DW_CFA_set_loc: move_to(take_pointer(code, cie_.pointer_encoding)); break;
      case DW_CFA_advance_loc1: advance(code.take<uint8_t>()); break;
      case DW_CFA_advance_loc2: advance(code.take<uint16_t>()); break;
      case DW_CFA_advance_loc4: advance(code.take<uint32_t>()); break;
      case DW_CFA_remember_state:
        if (remembered_.size() == kMostRemembered) return code.fail();
        remembered_.push_back(state_);
        break;
      case DW_CFA_restore_state:
        if (remembered_.empty()) return code.fail();
        state_ = remembered_.back();
        remembered_.pop_back();
        break;
      case DW_CFA_def_cfa:
        set_cfa_base(code.take_uleb());
        set_cfa_offset(code.take_uleb());
        break;
      case DW_CFA_def_cfa_sf:
        set_cfa_base(code.take_uleb());
        set_cfa_offset(code.take_sleb() * cie_.data_factor);
        break;
      case DW_CFA_def_cfa_register: set_cfa_base(code.take_uleb()); break;
      case DW_CFA_def_cfa_offset: set_cfa_offset(code.take_uleb()); break;
      case DW_CFA_def_cfa_offset_sf: set_cfa_offset(code.take_sleb() * cie_.data_factor); break;
      case DW_CFA_def_cfa_expression: state_.cfa = expression(Kind::kIsExpression, code); break;
      default: run_on_column(operation, code);
    }
  }

  void run_on_column(uint8_t operation, Cursor& code) {
    const uint64_t column = code.take_uleb();
    switch (operation) {
      case DW_CFA_restore_extended: return restore(column);
      case DW_CFA_undefined: return set(column, {Kind::kUndefined});
      case DW_CFA_same_value: return set(column, {});
      case DW_CFA_register: return set(column, {Kind::kIs, register_of(code.take_uleb())});
      case DW_CFA_offset_extended: return set(column, from_cfa(Kind::kSavedAt, code.take_uleb()));
      case DW_CFA_offset_extended_sf:
        return set(column, from_cfa(Kind::kSavedAt, code.take_sleb()));
      case DW_CFA_GNU_negative_offset_extended:
        return set(column, from_cfa(Kind::kSavedAt, -code.take_uleb()));
      case DW_CFA_val_offset: return set(column, from_cfa(Kind::kIs, code.take_uleb()));
      case DW_CFA_val_offset_sf: return set(column, from_cfa(Kind::kIs, code.take_sleb()));
      case DW_CFA_expression: return set(column, expression(Kind::kSavedAtExpression, code));
      case DW_CFA_val_expression: return set(column, expression(Kind::kIsExpression, code));
      default: code.fail();
    }
  }

  [[nodiscard]] Rule from_cfa(Kind kind, uint64_t factored) const {
    return {
        .kind = kind, .base = kCfa, .offset = static_cast<int64_t>(factored * cie_.data_factor)};
  }

  Rule expression(Kind kind, Cursor& code) {
    const Rule rule{.kind = kind, .offset = std::ssize(rules_.expressions)};
    const std::string_view from = code.rest();
    code.take_bytes(code.take_uleb());
    rules_.expressions += from.substr(0, from.size() - code.rest().size());
    return rule;
  }

  // Hand-written code returns from an expression to a register, and expects its old offset back.
  void set_cfa_base(uint64_t column) {
    state_.cfa = {.kind = Kind::kIs, .base = register_of(column), .offset = cfa_offset()};
  }
  void set_cfa_offset(uint64_t offset) {
    last_cfa_offset_ = static_cast<int64_t>(offset);
    if (state_.cfa.kind == Kind::kIs) state_.cfa.offset = last_cfa_offset_;
  }
  [[nodiscard]] int64_t cfa_offset() const {
    return state_.cfa.kind == Kind::kIs ? state_.cfa.offset : last_cfa_offset_;
  }

  void set(uint64_t column, Rule rule) {
    rule.target = register_of(column);
    if (column < state_.columns.size()) state_.columns[column] = rule;
  }
  void restore(uint64_t column) {
    if (column < state_.columns.size()) state_.columns[column] = initial_.columns[column];
  }

  void advance(uint64_t factored) { move_to(address_ + factored * cie_.code_factor); }
  void move_to(uint64_t address) {
    if (address <= address_) return;
    Row row{address_, state_.cfa, state_.columns[cie_.return_column],
            static_cast<uint32_t>(rules_.saved.size())};
    if (row.return_address.kind == Kind::kUnchanged)
      row.return_address = {Kind::kIs, register_of(cie_.return_column)};
    for (Register number = 0; number < kRegisterCount; ++number) {
      if (state_.columns[number].kind == Kind::kUnchanged || number == cie_.return_column) continue;
      rules_.saved.push_back(state_.columns[number]);
      ++row.saved_count;
    }
    rules_.rows.push_back(row);
    address_ = address;
  }

  const Cie& cie_;
  FrameRules& rules_;
  uint64_t address_;
  State state_;
  State initial_;
  int64_t last_cfa_offset_ = 0;
  std::vector<State> remembered_;
};

}  // namespace

uint64_t take_pointer(Cursor& cursor, uint8_t encoding) {
  const int relative_to = encoding & 0x70;
  if (relative_to != DW_EH_PE_absptr && relative_to != DW_EH_PE_pcrel) cursor.fail();
  const uint64_t base = relative_to == DW_EH_PE_pcrel ? cursor.address() : 0;
  switch (encoding & 0x0f) {
    case DW_EH_PE_absptr:
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8: return base + cursor.take<uint64_t>();
    case DW_EH_PE_udata4: return base + cursor.take<uint32_t>();
    case DW_EH_PE_sdata4: return base + cursor.take_wide<int32_t>();
    case DW_EH_PE_udata2: return base + cursor.take<uint16_t>();
    case DW_EH_PE_sdata2: return base + cursor.take_wide<int16_t>();
    case DW_EH_PE_uleb128: return base + cursor.take_uleb();
    case DW_EH_PE_sleb128: return base + cursor.take_sleb();
    default: cursor.fail(); return 0;
  }
}

std::optional<Cie> Cie::parse(Cursor body) {
  Cie cie;
  const auto version = body.take<uint8_t>();
  const std::string_view augmentation = body.take_bytes(body.rest().find('\0'));
  body.take<char>();
  if (version != 1 && version != 3 && version != 4) return {};
  if (version == 4 && body.take<uint16_t>() != sizeof(uint64_t)) return {};  // and no segments
  cie.code_factor = body.take_uleb();
  cie.data_factor = body.take_sleb();
  cie.return_column = version == 1 ? body.take<uint8_t>() : body.take_uleb();
  cie.has_augmentation = augmentation.starts_with('z');
  Cursor data(body.take_bytes(cie.has_augmentation ? body.take_uleb() : 0));
  for (const char letter : augmentation) {
    switch (letter) {
      case 'R': cie.pointer_encoding = data.take<uint8_t>(); break;
      case 'S': cie.is_signal_frame = true; break;
      case 'P': take_pointer(data, data.take<uint8_t>() & 0x0f); break;
      case 'L': data.take<uint8_t>(); break;
      case 'z':
      case 'B':         // AArch64's second key for signing
      case 'G': break;  // and its tagged stacks
      default: return {};
    }
  }
  if (body.has_failed() || data.has_failed() || cie.return_column > kRegisterCount) return {};
  cie.instructions = body.rest();
  return cie;
}

std::optional<FrameRules> rules_of_fde(Cursor body, const Cie& cie) {
  FrameRules rules{.is_signal_frame = cie.is_signal_frame};
  rules.start = take_pointer(body, cie.pointer_encoding);
  rules.end = rules.start + take_pointer(body, cie.pointer_encoding & 0x0f);
  if (cie.has_augmentation) body.take_bytes(body.take_uleb());
  if (rules.end <= rules.start || !RowWriter(cie, rules).write(body)) return {};
  rules.rows.shrink_to_fit();
  rules.saved.shrink_to_fit();
  return rules;
}

}  // namespace furrow::unwind
