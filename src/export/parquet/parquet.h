#pragma once

#include <filesystem>
#include <string>

#include "cluster/team.h"
#include "trace/trace.h"

namespace furrow::exporting {

void write_parquet(cluster::Team& team, trace::Trace& trace,
                   const std::filesystem::path& destination, const trace::Progress& progress);

// What writes the format. Throws an Error that says how to get it, if it is missing.
std::string parquet_library();

}  // namespace furrow::exporting
