// libotf2 does not notice where a file ends. Past that, it takes whatever its buffer held for more
// records, or reads the last chunk again for ever. So it is told how many records to read.
#pragma once

#include <cstdint>
#include <filesystem>

namespace furrow::import::otf2 {

struct Framing {
  uint64_t records = 0;  // that are whole
  bool has_end = false;  // whether the writer's mark of the end follows them
};

enum class FileKind : uint8_t { kDefinitions, kEvents };

// Goes by the records' lengths alone. A file that cannot be read has no records and no end.
Framing framing_of(const std::filesystem::path& path, FileKind kind, uint64_t chunk_bytes);

}  // namespace furrow::import::otf2
