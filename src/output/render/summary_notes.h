#pragma once

#include <cstdint>
#include <string>

#include "analysis/summary/summary.h"

namespace furrow::output {

// Other tools give an event a dozen tags.
enum class TagNotes : uint8_t {
  kAll,
  kBrief,       // each is cut short, and device work has only what launched it
  kNoLauncher,  // and not even that
};

// What follows a row's name in the summary's text, in brackets. It may be empty.
std::string notes_on(const analysis::Row& row, TagNotes wanted);

}  // namespace furrow::output
