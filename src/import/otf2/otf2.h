#pragma once

#include "import/format.h"

namespace furrow::import {

// An archive of Score-P, EZTrace, TAU or Furrow, by its anchor file.
extern const Format kOtf2;

namespace otf2 {
void read_archive(const std::filesystem::path& anchor, Recording& recording);
}

}  // namespace furrow::import
