#pragma once

#include <string_view>

namespace furrow::report {

// The whole page, with its style and script. It holds @OVERVIEW@ and then @BOXES@, once each, where
// the data that page/src/data.ts describes belongs.
std::string_view page_template();

}  // namespace furrow::report
