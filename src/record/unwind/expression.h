// DWARF expressions, as far as unwinding tables use them.
#pragma once

#include <optional>
#include <string_view>

#include "record/unwind/frame_state.h"

namespace furrow::unwind {

std::string_view expression_of(const Rule& rule, const FrameRules& rules);

// `first` is on the expression's stack at the start. None for nonsense, and for what is not known.
std::optional<uint64_t> evaluate(std::string_view expression, std::optional<uint64_t> first,
                                 const FrameState& frame, StackMemory& memory);

}  // namespace furrow::unwind
