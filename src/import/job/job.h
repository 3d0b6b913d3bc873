#pragma once

#include <filesystem>
#include <vector>

#include "import/job/sources.h"
#include "trace/read/trace.h"

namespace furrow::import {

// Writes a stream for each source, on all cores. Throws an Error that names the file at fault.
void import_job(const Sources& sources, const std::vector<std::filesystem::path>& streams,
                const std::filesystem::path& scratch, const trace::Progress& progress);

}  // namespace furrow::import
