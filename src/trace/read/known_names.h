// The meaning of events that come with nothing but names: those of old formats, and of other tools.
#pragma once

#include <string_view>
#include <vector>

#include "trace/format/label.h"

namespace furrow::trace {

// Formats 1 to 4 store no roles and no places. This finds them in the names that were then written.
void infer_from_names(std::vector<Label>& labels);

// Its two parts. The operation and the name are all that the first looks at.
void infer_role(const Label& label, OperationInfo& operation);
// From "f (a.c:42)", "f (a.so+0x1a2b)", "a.c:42" or "a.so+0x1a2b". Other text is a function.
Place place_in(std::string_view text);

}  // namespace furrow::trace
