// What a function's own instructions tell of its frame, where a table or a register is lacking.
#pragma once

#include <optional>

#include "record/unwind/code_reader.h"

namespace furrow::unwind {

// For code with no table. It follows the code from `pc` to a return, and so sees where that takes
// the return address and the saved registers from. The rules have one row.
std::optional<FrameRules> rules_from_code(CodeReader& code, uint64_t pc, bool has_called);

// Those of a function that keeps a frame pointer in the usual way.
FrameRules frame_pointer_rules();

// How far above the stack pointer the frame pointer is, at some instruction.
struct FrameSize {
  uint64_t least = 0;
  bool is_exact = false;
  uint64_t last_growth = 0;  // the last instruction that adds an unknown amount, as alloca does
};

// It follows the function from its start to `pc`.
FrameSize frame_size_at(CodeReader& code, uint64_t start, uint64_t end, uint64_t pc);

}  // namespace furrow::unwind
