// What the reading commands do with a trace that they have opened.
#pragma once

#include <cstdint>

#include "import/format.h"
#include "trace/read/trace.h"

namespace furrow::fuzz {

inline constexpr uint8_t kReadings = 16;

// Any number names one. Each writes its result, to nowhere.
void read_as(uint8_t reading, trace::Trace& trace);

// Imports the file, and reads the trace, which must be undamaged. False if the file is refused.
bool import_and_read(const import::Format& format, const std::filesystem::path& file,
                     uint8_t reading);

}  // namespace furrow::fuzz
