// The entrances: one for each of OpenCL's functions, which records the call and passes it on.
#pragma once

#include <array>

#include "model/opencl.h"

namespace furrow::opencl {

// A dispatch table, by position.
using Slots = std::array<void*, sizeof(Dispatch) / sizeof(void*)>;

// Empty for a gap.
std::string_view name_of_slot(size_t slot);
// Null for a gap.
Slots entrances();

// Before any entrance is used.
void lead_entrances_to(const Slots& loader);

// That of the call that this thread is in, or 0.
uint64_t current_correlation();

}  // namespace furrow::opencl
