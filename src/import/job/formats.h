#pragma once

#include <array>

#include "import/chrome/chrome.h"

namespace furrow::import {

// The first that recognises a file reads it.
inline constexpr std::array kFormats = {
    &kChromeJson,
};

}  // namespace furrow::import
