// Rings and collectors can be reached only on their own machine. These say where to go.
#pragma once

#include <string>
#include <string_view>

#include "launch/remote.h"
#include "trace/trace.h"

namespace furrow::cli {

// Empty unless other machines have streams with no end.
std::string advice_for_other_nodes(const trace::Trace& trace, std::string_view command);

// Empty unless `furrow recover` may help.
std::string advice_to_recover(const trace::Trace& trace);

}  // namespace furrow::cli
