// The notice of a recording that started many processes. Its count is the microseconds that Furrow
// added to them, as measured there. Nothing else in a trace tells of processes with no events.
#pragma once

#include <string_view>

namespace furrow {

inline constexpr std::string_view kStartCostKey = "start_cost";

}  // namespace furrow
