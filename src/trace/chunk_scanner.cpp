#include "trace/chunk_scanner.h"

#include <fcntl.h>

#include <algorithm>

#include "base/error.h"
#include "trace/payload.h"

namespace furrow::trace {
namespace {

template <typename Struct>
bool read_struct(const File& file, uint64_t offset, Struct& value) {
  return file.read_at(offset, {reinterpret_cast<char*>(&value), sizeof value}) == sizeof value;
}

}  // namespace

ChunkScanner::ChunkScanner(const std::filesystem::path& path, uint64_t limit)
    : file_(File::open(path, O_RDONLY)) {
  if (!file_) throw Error("cannot read {}: {}", path.string(), reason());
  size_ = std::min(limit, file_.size());

  const StreamHeader expected;
  StreamHeader found;
  const bool whole = read_struct(file_, 0, found);
  if (whole && found.magic == expected.magic && found.inverse_version == ~found.version) {
    if (found.version <= kFormatVersion) return;
    throw Error("{} has format version {}, and this Furrow reads up to {}; use a newer Furrow",
                path.string(), found.version, kFormatVersion);
  }
  // A damaged start need not cost the rest.
  if (found.magic != expected.magic && !read_header()) {
    throw Error("{} is not a Furrow stream", path.string());
  }
  skipped_bytes_ = std::min<uint64_t>(size_, sizeof found);
}

bool ChunkScanner::read_header() {
  return position_ + sizeof header_ <= size_ && read_struct(file_, position_, header_) &&
         bytes_of(header_.magic) == kChunkMagic &&
         header_.header_checksum == header_checksum(header_);
}

void ChunkScanner::skip_to_magic() {
  constexpr size_t kWindow = 64 << 10;
  buffer_.resize(kWindow);
  const size_t got = file_.read_at(position_, buffer_);
  const size_t found = std::string_view(buffer_.data(), got).find(kChunkMagic, 1);
  // The magic may straddle the end of a full window.
  const size_t step = std::min(found, kWindow - kChunkMagic.size());
  const uint64_t skipped = std::min<uint64_t>(step, size_ - position_);
  position_ += skipped;
  skipped_bytes_ += skipped;
}

bool ChunkScanner::next() {
  while (position_ < size_) {
    if (!read_header() || header_.payload_bytes > size_ - position_ - sizeof header_ ||
        header_.sequence < next_sequence_) {
      skip_to_magic();
      continue;
    }
    missing_chunks_ += header_.sequence - next_sequence_;
    next_sequence_ = header_.sequence + 1;
    position_ += sizeof header_ + header_.payload_bytes;
    return true;
  }
  return false;
}

std::string_view ChunkScanner::payload() {
  const size_t bytes = header_.payload_bytes;
  buffer_.resize(std::max(buffer_.size(), bytes));
  const std::string_view payload(buffer_.data(),
                                 file_.read_at(position_ - bytes, {buffer_.data(), bytes}));
  if (payload.size() != bytes || checksum(payload) != header_.payload_checksum) throw Malformed();
  return payload;
}

}  // namespace furrow::trace
