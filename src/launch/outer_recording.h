#pragma once

#include <string_view>

namespace furrow::launch {

// A process reports to one recorder, the innermost. If this recorder is itself being recorded, that
// trace gets a notice that it lacks `what`.
void tell_outer_recording(std::string_view what);

}  // namespace furrow::launch
