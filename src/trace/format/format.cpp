#include "trace/format/format.h"

#include <xxhash.h>

namespace furrow::trace {

uint64_t checksum(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

uint32_t header_checksum(const ChunkHeader& header) {
  return static_cast<uint32_t>(
      checksum(bytes_of(header).substr(0, offsetof(ChunkHeader, header_checksum))));
}

}  // namespace furrow::trace
