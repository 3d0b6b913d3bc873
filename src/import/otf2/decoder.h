// All calls of libotf2. They run in a child process, and write Records to a pipe. See archive.h.
#pragma once

#include <cstdint>
#include <filesystem>

#include "base/file.h"

namespace furrow::import::otf2 {

// Each ends with a kEnd or a kFailure.
void decode_definitions(const std::filesystem::path& anchor, const File& pipe);
void decode_events(const std::filesystem::path& anchor, uint64_t location, bool needs_mappings,
                   const File& pipe);

std::filesystem::path file_of(const std::filesystem::path& anchor, uint64_t location,
                              std::string_view extension);

}  // namespace furrow::import::otf2
