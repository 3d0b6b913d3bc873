#pragma once

#include <filesystem>

#include "rocprofiler/rocprofv3/records.h"

namespace furrow::rocprofv3 {

// Writes a trace of just the records, under upstream's names and categories, for Furrow's exporters
// to read. Upstream's OTF2 has no marks, and has the category as an attribute.
void write_selected_trace(Records& records, const std::filesystem::path& folder, bool is_for_otf2);

}  // namespace furrow::rocprofv3
