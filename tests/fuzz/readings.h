// What the reading commands do with a trace that they have opened.
#pragma once

#include <cstdint>

#include "trace/read/trace.h"

namespace furrow::fuzz {

inline constexpr uint8_t kReadings = 16;

// Any number names one. Each writes its result, to nowhere.
void read_as(uint8_t reading, trace::Trace& trace);

}  // namespace furrow::fuzz
