#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "trace/format/format.h"
#include "trace/format/stream_file.h"

namespace furrow::trace {

// Throws PastLimit if the payload is too long to be read.
void check_size(const ChunkHeader& header);

// The chunks of one stream, in order.
class ChunkSource {
 public:
  virtual ~ChunkSource() = default;

  // Moves to the next chunk with a sound header. Returns false at the end.
  virtual bool next() = 0;

  [[nodiscard]] const ChunkHeader& header() const { return header_; }
  // Valid until `next`. Throws Malformed if it does not match its checksum.
  virtual std::string_view payload() = 0;

  [[nodiscard]] uint64_t size() const { return size_; }
  [[nodiscard]] uint64_t position() const { return position_; }
  [[nodiscard]] uint64_t skipped_bytes() const { return skipped_bytes_; }
  [[nodiscard]] uint64_t missing_chunks() const { return missing_chunks_; }

 protected:
  uint64_t size_ = 0;
  uint64_t position_ = sizeof(StreamHeader);
  uint64_t skipped_bytes_ = 0;
  uint64_t missing_chunks_ = 0;
  ChunkHeader header_;
};

// Walks the chunks of a stream file, stepping over whatever is damaged.
class ChunkScanner final : public ChunkSource {
 public:
  // Looks at the first `limit` bytes at most. Throws an Error if the file cannot be read, is no
  // stream or is of a later version.
  explicit ChunkScanner(const std::filesystem::path& path, uint64_t limit = ~uint64_t{0});

  bool next() override;
  std::string_view payload() override;

 private:
  bool read_header();
  void skip_to_magic();
  bool next_in_part();

  StreamFile file_;
  size_t part_ = 0;
  uint64_t part_end_ = 0;
  bool is_growing_ = false;
  uint32_t next_sequence_ = 0;
  std::string buffer_;
};

}  // namespace furrow::trace
