// A trace is a folder of stream files.
#pragma once

#include <filesystem>
#include <vector>

#include "base/file.h"

namespace furrow::trace {

// In order of name. Throws an Error that says why if `folder` is no trace.
std::vector<std::filesystem::path> list_streams(const std::filesystem::path& folder);

// Makes `folder` a new trace, and returns its one stream, empty and locked. An earlier trace is
// replaced only if `force`; nothing else ever is.
File create_trace(const std::filesystem::path& folder, bool force);

// Removes the streams, and the folder if nothing else is in it.
void remove_trace(const std::filesystem::path& folder);

}  // namespace furrow::trace
