#pragma once

#include "import/format.h"

namespace furrow::import {

// The results.json of ROCm 6 and 7, and of Furrow's own rocprofv3.
extern const Format kRocprofv3Json;

}  // namespace furrow::import
