// The C library's own table, read by libdw and worked out from its instructions.

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gmock/gmock.h>

#include "record/unwind/expression.h"
#include "record/unwind/frame_shape.h"
#include "record/unwind/planted.h"
#include "support/property.h"

namespace furrow::unwind {
namespace {

class CLibrary : public ::testing::Test {
 protected:
  // At addresses all over its code.
  void for_each_row(size_t stride, const auto& take) {
    const Extent code = libc.module->layout().code[0];
    for (uint64_t at = code.address; at < code.address + code.size; at += stride)
      take(at, process.modules.rules_at(*libc.module, at));
  }

  OwnProcess process;
  AddressSpace::Located libc =
      *process.space.locate(reinterpret_cast<uint64_t>(dlsym(RTLD_DEFAULT, "getppid")));
};

TEST_F(CLibrary, HasTheRowsThatLibdwFinds) {
  Elf* elf = elf_begin(libc.module->file().fd(), ELF_C_READ, nullptr);
  Dwarf_CFI* table = dwarf_getcfi_elf(elf);
  int compared = 0;
  for_each_row(212, [&](uint64_t at, const auto& rules) {
    Dwarf_Frame* frame = nullptr;
    ASSERT_EQ(dwarf_cfi_addrframe(table, at, &frame) == 0, rules != nullptr) << at;
    if (!rules) return;
    const Row& row = rules->row_at(at);
    Dwarf_Op* operations = nullptr;
    size_t count = 0;
    dwarf_frame_cfa(frame, &operations, &count);
    ASSERT_EQ(row.cfa.kind == Rule::Kind::kIs, count == 1 && operations->atom == DW_OP_bregx) << at;
    if (row.cfa.kind == Rule::Kind::kIs) {
      EXPECT_EQ(row.cfa.base, operations->number) << at;
      EXPECT_EQ(row.cfa.offset, operations->number2) << at;
    }
    for (const Rule& rule : rules->saved_in(row)) {
      if (rule.kind != Rule::Kind::kSavedAt || rule.offset == 0) continue;
      std::array<Dwarf_Op, 3> room{};
      dwarf_frame_register(frame, rule.target, room.data(), &operations, &count);
      ASSERT_EQ(count, 2) << at;
      EXPECT_EQ(rule.offset, operations[1].number) << at;
      ++compared;
    }
    std::free(frame);
  });
  EXPECT_GT(compared, 5000);
  dwarf_cfi_end(table);
  elf_end(elf);
}

TEST_F(CLibrary, HasFramesThatItsInstructionsShowToo) {
  CodeReader code(process.space);
  int agreed = 0;
  int differed = 0;
  for_each_row(4096, [&](uint64_t near, const auto& rules) {
    if (!rules) return;
    code.begin_sample();
    uint64_t at = rules->start;
    while (at < near) at += std::max<uint64_t>(code.at(at + libc.bias).length, 1);
    const Rule& cfa = rules->row_at(at).cfa;
    const std::optional<FrameRules> found = rules_from_code(code, at + libc.bias, false);
    if (at >= rules->end || !found || found->rows[0].cfa.base != cfa.base) return;
    ++(found->rows[0].cfa.offset == cfa.offset ? agreed : differed);
  });
  // Some addresses are padding, or on a way to abort. What is found there fails verification.
  EXPECT_GT(agreed, 120);
  EXPECT_LT(differed, agreed / 10);
}

std::optional<uint64_t> value_of_expression(const std::vector<uint8_t>& bytes) {
  const OwnMemory memory;
  const std::array<uint64_t, 2> words = {7, 9};
  StackMemory stack(0x1000, {reinterpret_cast<const char*>(words.data()), sizeof words}, memory, 0);
  return evaluate({reinterpret_cast<const char*>(bytes.data()), bytes.size()}, {},
                  FrameState(Registers::of_blocked(0x40100b, 0x1000)), stack);
}

TEST(Expression, ReadsRegistersAndTheStack) {
  EXPECT_EQ(
      value_of_expression({DW_OP_bregx, kStackPointer, 8, DW_OP_deref, DW_OP_lit2, DW_OP_minus}),
      7);
  EXPECT_EQ(value_of_expression({DW_OP_bregx, kFramePointer, 0}), std::nullopt);
}

TEST(Expression, HasNoValueIfItIsNonsense) {
  EXPECT_EQ(value_of_expression({}), std::nullopt);
  EXPECT_EQ(value_of_expression({DW_OP_lit1, DW_OP_plus}), std::nullopt);
  EXPECT_EQ(value_of_expression({DW_OP_lit1, DW_OP_skip, 0xfd, 0xff}), std::nullopt);  // a loop
  EXPECT_EQ(value_of_expression({DW_OP_lit1, DW_OP_skip, 9, 0}), std::nullopt);
  EXPECT_EQ(value_of_expression({DW_OP_const4u, 1}), std::nullopt);
}

TEST(FrameEntry, GivesOrderedRowsOrNoneWhateverItHolds) {
  const Cie cie{
      .code_factor = 1, .data_factor = -uint64_t{8}, .pointer_encoding = DW_EH_PE_uleb128};
  testing::holds([&] {
    const auto operations =
        rc::gen::oneOf(rc::gen::inRange<char>(0, 0x17), rc::gen::inRange<char>(0x40, 0x48));
    const std::string body =
        "\x10\x70" + *rc::gen::scale(0.2, rc::gen::container<std::string>(operations));
    const std::optional<FrameRules> rules = rules_of_fde(Cursor(body), cie);
    RC_PRE(rules.has_value());
    RC_ASSERT(rules->rows.front().start == 0x10U);
    RC_ASSERT(std::ranges::is_sorted(rules->rows, {}, &Row::start));
    RC_ASSERT(rules->rows.back().start < 0x80U);
    RC_ASSERT(rules->rows.back().first_saved + rules->rows.back().saved_count ==
              rules->saved.size());
  });
}

}  // namespace
}  // namespace furrow::unwind
