#include "trace/format/chunk_scanner.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "trace/format/limits.h"

namespace furrow::trace {

void check_size(const ChunkHeader& header) {
  at_most(header.kind == ChunkKind::kEvents ? kMostEventsPayloadBytes : kMostOtherPayloadBytes,
          header.payload_bytes, Limit::kChunkSize);
}

ChunkScanner::ChunkScanner(const std::filesystem::path& path, uint64_t limit)
    : file_(path), is_growing_(file_.is_being_written()) {
  size_ = std::min(limit, file_.parts().back().end());
  part_end_ = std::min(size_, file_.parts()[0].end());

  const StreamHeader expected;
  StreamHeader found;
  const bool whole = file_.read_at(0, room_of(found)) == sizeof found;
  if (whole && found.magic == expected.magic && found.inverse_version == ~found.version) {
    if (found.version <= kFormatVersion) return;
    throw Error("{} has format version {}, and this Furrow reads up to {}; use a newer Furrow",
                path.string(), found.version, kFormatVersion);
  }
  // A damaged start need not cost the rest.
  skipped_bytes_ = std::min<uint64_t>(size_, sizeof found);
  while (found.magic != expected.magic && !read_header()) {
    if (position_ >= part_end_) throw Error("{} is not a Furrow stream", path.string());
    skip_to_magic();
  }
}

bool ChunkScanner::read_header() {
  return position_ + sizeof header_ <= part_end_ &&
         file_.read_at(position_, room_of(header_)) == sizeof header_ &&
         bytes_of(header_.magic) == kChunkMagic &&
         header_.header_checksum == header_checksum(header_);
}

void ChunkScanner::skip_to_magic() {
  constexpr size_t kWindow = 4 << 10;
  buffer_.resize(kWindow);
  const std::string_view window(buffer_.data(), file_.read_at(position_, buffer_));
  size_t found = window.find(kChunkMagic, 1);
  // False ones are passed over here, or a file full of them would take a read for each.
  for (ChunkHeader header; found != window.npos && found + sizeof header <= window.size();
       found = window.find(kChunkMagic, found + 1)) {
    std::memcpy(&header, &window[found], sizeof header);
    if (header.header_checksum == header_checksum(header)) break;
  }
  // The magic may straddle the end of a full window.
  const size_t step = std::min(found, kWindow - kChunkMagic.size());
  const uint64_t skipped = std::min<uint64_t>(step, part_end_ - position_);
  position_ += skipped;
  skipped_bytes_ += skipped;
}

bool ChunkScanner::next() {
  while (!next_in_part()) {
    if (part_ + 1 == file_.parts().size()) return false;
    const Part& part = file_.parts()[++part_];
    position_ = part.offset;
    part_end_ = std::min(size_, part.end());
    // The oldest parts are deleted on purpose.
    if (part_ == 1 && read_header() && header_.kind == ChunkKind::kPart)
      next_sequence_ = std::max(next_sequence_, header_.sequence);
  }
  return true;
}

bool ChunkScanner::next_in_part() {
  while (position_ < part_end_) {
    const bool has_header = read_header();
    const bool is_cut =
        position_ + sizeof header_ + (has_header ? header_.payload_bytes : 0) > part_end_;
    if (is_cut && is_growing_ && part_end_ == size_) return false;
    if (!has_header || is_cut || header_.sequence < next_sequence_) {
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
  check_size(header_);
  const size_t bytes = header_.payload_bytes;
  buffer_.resize(std::max(buffer_.size(), bytes));
  const std::string_view payload(buffer_.data(),
                                 file_.read_at(position_ - bytes, {buffer_.data(), bytes}));
  if (payload.size() != bytes || checksum(payload) != header_.payload_checksum) throw Malformed();
  return payload;
}

}  // namespace furrow::trace
