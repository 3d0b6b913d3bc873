#pragma once

#include <cstdint>
#include <string_view>

namespace furrow::python {

// The line of the instruction that is `offset` bytes into a code object of 3.`minor`, or 0.
uint32_t line_at(int minor, std::string_view table, uint32_t first_line, uint64_t offset);

}  // namespace furrow::python
