#pragma once

#include "import/format.h"

namespace furrow::import {

// The database of ROCm 7's profilers, and of `furrow export --to sqlite`.
extern const Format kRocpd;

}  // namespace furrow::import
