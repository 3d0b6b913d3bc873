#include "analysis/diagnose/ranks/bins.h"

#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "trace/format/payload.h"

namespace furrow::analysis {
namespace {

// A record begins with the length of each word, in four bits. These lengths, which no record
// has, mark where the differences start again from 0.
constexpr uint32_t kReset = ~uint32_t{0};
constexpr size_t kMostRecordBytes = sizeof(uint32_t) + sizeof(Record);

std::string spill_folder() {
  const char* named = std::getenv("TMPDIR");
  return named != nullptr && *named != '\0' ? named : "/var/tmp";  // /tmp is often in memory
}

[[noreturn]] void fail_to_spill() {
  throw Error(
      "cannot keep messages in {} until they are matched: {}; set TMPDIR to a folder with room, or "
      "read less with --from and --to-time",
      spill_folder(), reason());
}

}  // namespace

void BinWriter::add(uint64_t hash, const Record& record) {
  if (buffers_.empty()) buffers_.resize(bins_);
  Buffer& buffer = buffers_[(hash >> 32) * bins_ >> 32];
  if (buffer.bytes.size() - buffer.used < kMostRecordBytes)
    buffer.bytes.resize(2 * (buffer.used + kMostRecordBytes));

  char* const start = buffer.bytes.data() + buffer.used;
  char* out = start + sizeof(uint32_t);
  uint32_t lengths = 0;
#pragma GCC unroll 8
  for (size_t at = 0; at < record.size(); ++at) {
    const uint64_t delta = trace::zigzag(record[at] - buffer.last[at]);
    const auto length = static_cast<uint32_t>(std::bit_width(delta) + 7) / 8;
    std::memcpy(out, &delta, sizeof delta);
    out += length;
    lengths |= length << 4 * at;
  }
  std::memcpy(start, &lengths, sizeof lengths);
  buffer.last = record;
  buffer.used += static_cast<size_t>(out - start);
}

Bin::Bin(std::span<const std::string> pieces) {
  constexpr size_t kUsualRecordBytes = 14;
  size_t bytes = 0;
  for (const std::string& piece : pieces) bytes += piece.size();
  records_.reserve(bytes / kUsualRecordBytes);
  for (const std::string& piece : pieces) unpack(piece);

  // Open addressing, where each slot holds the first record of a key.
  std::vector<uint32_t> slots(std::bit_ceil(2 * records_.size()), kLast);
  const size_t mask = slots.size() - 1;
  next_.resize(records_.size(), kLast);
  for (uint32_t at = 0; at < records_.size(); ++at) {
    const Record& record = records_[at];
    const auto is_other_key = [&](uint32_t first) {
      return records_[first][0] != record[0] || records_[first][1] != record[1];
    };
    size_t slot = mix(record[0], record[1]) & mask;
    while (slots[slot] != kLast && is_other_key(slots[slot])) slot = (slot + 1) & mask;
    if (slots[slot] == kLast) {
      firsts_.push_back(slots[slot] = at);
    } else {
      next_[at] = std::exchange(next_[slots[slot]], at);
    }
  }
}

void Bin::unpack(std::string_view bytes) {
  constexpr auto kMasks = [] {
    std::array<uint64_t, 16> masks{};
    for (size_t length = 1; length <= 8; ++length) masks[length] = masks[length - 1] << 8 | 0xff;
    return masks;
  }();

  Record record{};
  // Words are read whole, so the last record needs room behind it.
  std::array<char, 2 * kMostRecordBytes> tail{};
  while (bytes.size() >= sizeof(uint32_t)) {
    const char* start = bytes.data();
    if (bytes.size() < kMostRecordBytes) {
      std::ranges::copy(bytes, tail.begin());
      start = tail.data();
    }
    uint32_t lengths = 0;
    std::memcpy(&lengths, start, sizeof lengths);
    const char* in = start + sizeof lengths;
    if (lengths == kReset) {
      record = {};
    } else {
#pragma GCC unroll 8
      for (uint64_t& word : record) {
        uint64_t delta = 0;
        std::memcpy(&delta, in, sizeof delta);
        word += trace::unzigzag(delta & kMasks[lengths & 15]);
        in += lengths & 15;
        lengths >>= 4;
      }
      records_.push_back(record);
    }
    bytes.remove_prefix(static_cast<size_t>(in - start));
  }
}

void Bins::add(BinWriter&& writer) {
  Stored* bin = bins_.data();
  for (const BinWriter::Buffer& buffer : std::exchange(writer.buffers_, {})) {
    if (buffer.used != 0)
      bin->recent.append(trace::bytes_of(kReset)).append(buffer.bytes, 0, buffer.used);
    if (bin->recent.size() > most_in_memory_ / count()) spill(*bin);
    ++bin;
  }
}

void Bins::spill(Stored& bin) {
  if (!file_) file_ = File::unnamed_in(spill_folder());
  bin.recent += trace::bytes_of(bin.last_block);
  if (!file_ || !file_.write(bin.recent)) fail_to_spill();
  bin.last_block = {file_bytes_, bin.recent.size()};
  file_bytes_ += bin.recent.size();
  std::string().swap(bin.recent);
}

std::string Bins::take(size_t bin) {
  std::string bytes;
  bytes.swap(bins_[bin].recent);
  for (Extent block = std::exchange(bins_[bin].last_block, {}); block.bytes != 0;) {
    const size_t before = bytes.size();
    bytes.resize(before + block.bytes);
    if (file_.read_at(block.offset, std::span(bytes).subspan(before)) != block.bytes)
      fail_to_spill();
    std::memcpy(static_cast<void*>(&block), &bytes[bytes.size() - sizeof block], sizeof block);
    bytes.resize(bytes.size() - sizeof block);
  }
  return bytes;
}

void Bins::drain(cluster::RankGroup& readers, const std::function<InTurn(const Bin&)>& work) {
  constexpr size_t kBinsAtOnce = 16;  // on each reader
  if (readers.size() == 1) {
    work_in_order(count(), [&](size_t bin) { return work(Bin(std::array{take(bin)})); });
  } else {
    for (size_t next = 0; next < count();) {
      std::vector<std::vector<std::string>> ours;
      while (ours.size() < kBinsAtOnce && next < count()) {
        std::vector<std::string> outgoing(readers.size());
        for (std::string& piece : outgoing) {
          if (next < count()) piece = take(next++);
        }
        ours.push_back(readers.all_to_all(std::move(outgoing)));
      }
      work_in_order(ours.size(), [&](size_t at) { return work(Bin(ours[at])); });
    }
  }
  file_ = File();
  file_bytes_ = 0;
}

}  // namespace furrow::analysis
