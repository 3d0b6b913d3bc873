#pragma once

#include <array>

#include "import/chrome/chrome.h"
#include "import/otf2/otf2.h"

namespace furrow::import {

// The first that recognises a file reads it.
inline constexpr std::array kFormats = {
    &kChromeJson,
    &kOtf2,
};

}  // namespace furrow::import
