#pragma once

#include <filesystem>

#include "trace/trace.h"

namespace furrow::exporting {

void write_rocpd(trace::Trace& trace, const std::filesystem::path& destination,
                 const trace::Progress& progress);

}  // namespace furrow::exporting
