#pragma once

#include <array>

#include "import/chrome/chrome.h"
#include "import/nsight/nsight.h"
#include "import/otf2/otf2.h"
#include "import/rocpd/rocpd.h"
#include "import/rocprofv3/rocprofv3.h"

namespace furrow::import {

// The first that recognises a file reads it.
inline constexpr std::array kFormats = {
    &kRocprofv3Json, &kChromeJson, &kOtf2, &kNsightSqlite, &kRocpd,
};

}  // namespace furrow::import
