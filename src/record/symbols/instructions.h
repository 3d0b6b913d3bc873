// The few instructions of x86-64 and AArch64 that tell what code is for.
#pragma once

#include <optional>

#include "record/symbols/elf_file.h"

namespace furrow::symbols {

// The slot of the global offset table through which the PLT stub at `stub` jumps.
std::optional<uint64_t> slot_of_stub(const ElfFile& file, uint64_t stub);

// Whether a `pause` or `yield`, which only a busy wait has, ends at most `reach` bytes before the
// address or begins at most so many after it. A sample mostly falls just after a slow instruction.
bool is_near_pause(const ElfFile& file, uint64_t address, uint64_t reach);

}  // namespace furrow::symbols
