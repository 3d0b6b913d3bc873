#include "import/otf2/framing.h"

#include <fcntl.h>

#include <string>

#include "base/file.h"

namespace furrow::import::otf2 {
namespace {

// The first bytes of what is no record.
enum Marker : uint8_t {
  kEndOfChunk = 0,
  kEndOfFile = 2,
  kChunkHeader = 3,
  kTimestamp = 5,
  kAttributeList = 6
};

// These events have one compressed number in the place of a length, as Enter has its region.
bool is_one_number(uint8_t type) {
  return std::string_view("\x0c\x0d\x10\x11\x14\x15\x18\x1c\x1d\x1e")
             .find(static_cast<char>(type)) != std::string_view::npos;
}

// Returns whether another chunk follows.
bool walk_chunk(std::string_view chunk, FileKind kind, Framing& framing) {
  constexpr size_t kHeaderBytes = 18;
  constexpr uint8_t kLittleEndian = 0x42;
  constexpr uint8_t kEscape = 0xff;
  const auto byte = [chunk](size_t at) { return static_cast<uint8_t>(chunk[at]); };
  if (chunk.size() < kHeaderBytes || byte(0) != kChunkHeader) return false;
  const bool has_events = kind == FileKind::kEvents;

  for (size_t at = kHeaderBytes; at < chunk.size();) {
    const uint8_t type = byte(at++);
    if (type == kEndOfChunk) return true;
    framing.has_end = type == kEndOfFile;
    if (framing.has_end || at == chunk.size()) return false;
    if (has_events && type == kTimestamp) {
      at += sizeof(uint64_t);
      continue;
    }
    uint64_t length = byte(at++);
    if (length == kEscape && has_events && is_one_number(type)) {
      length = 0;
    } else if (length == kEscape) {
      if (chunk.size() - at < sizeof length) return false;
      for (size_t each = 0; each < sizeof length; ++each)
        length =
            length << 8 | byte(at + (byte(1) == kLittleEndian ? sizeof length - 1 - each : each));
      at += sizeof length;
    }
    if (length > chunk.size() - at) return false;
    at += length;
    if (!has_events || type != kAttributeList) ++framing.records;
  }
  return false;
}

}  // namespace

Framing framing_of(const std::filesystem::path& path, FileKind kind, uint64_t chunk_bytes) {
  Framing framing;
  if (std::error_code ignored; !is_regular_file(path, ignored)) return framing;
  const File file = File::open(path, O_RDONLY);
  if (!file) return framing;
  std::string chunk(std::min(chunk_bytes, file.size()), '\0');
  for (uint64_t offset = 0;; offset += chunk_bytes) {
    if (!walk_chunk({chunk.data(), file.read_at(offset, chunk)}, kind, framing)) return framing;
  }
}

}  // namespace furrow::import::otf2
