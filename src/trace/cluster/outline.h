// A stream without its events, as bytes that can be sent and then indexed in the file's place.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "trace/format/chunk_scanner.h"

namespace furrow::cluster {

struct Outlines {
  std::string full;
  // For those who will not read its events. It does not grow with the length of the run: each
  // thread's chunks are joined, but for the last, and most readings of the clock are left out.
  std::string brief;
};

Outlines outline(const std::filesystem::path& stream);

// Throws the Error that opening the file threw.
std::unique_ptr<trace::ChunkSource> read_outline(std::string_view bytes);

}  // namespace furrow::cluster
