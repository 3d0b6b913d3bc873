#pragma once

#include <filesystem>
#include <vector>

#include "rocprofiler/rocprofv3/flags.h"

namespace furrow::rocprofv3 {

// The jobs of a YAML or JSON file, of which there is at least one. An Error names the line.
std::vector<Choices> read_input_file(const std::filesystem::path& path);

}  // namespace furrow::rocprofv3
