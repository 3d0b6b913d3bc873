#pragma once

#include "import/format.h"

namespace furrow::import {

// Chrome's trace events, also as PyTorch's profiler and Furrow write them.
extern const Format kChromeJson;

}  // namespace furrow::import
