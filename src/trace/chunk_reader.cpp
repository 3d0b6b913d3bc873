#include "trace/chunk_reader.h"

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"

namespace furrow::trace {

bool ChunkReader::next() {
  for (; stream_ < trace_.streams.size(); ++stream_) {
    const Stream& stream = trace_.streams[stream_];
    if (stream.timebase.is_usable()) {
      // A stream may still be growing. Only what was there when the trace was opened is read.
      if (!scanner_) scanner_.emplace(stream.path, stream.bytes);
      if (next_in(stream, *scanner_)) return true;
    }
    if (lost_chunks_ != 0) {
      trace_.add_notice(
          Notice::kStreamDamaged, 1,
          fmt::format("{} is damaged: it lacks {} in {}", to_utf8(stream.path.filename().string()),
                      counted(lost_events_, "event"), counted(lost_chunks_, "chunk")));
    }
    scanner_.reset();
    bytes_done_ += stream.bytes;
    lost_chunks_ = lost_events_ = 0;
  }
  return false;
}

bool ChunkReader::next_in(const Stream& stream, ChunkScanner& scanner) {
  while (scanner.next()) {
    const ChunkHeader& header = scanner.header();
    if (header.kind != ChunkKind::kEvents) continue;
    if (progress_) {
      progress_(static_cast<double>(bytes_done_ + scanner.position()) /
                static_cast<double>(trace_.bytes));
    }
    try {
      const auto thread = stream.threads.find(header.origin.thread);
      if (thread == stream.threads.end()) throw Malformed();
      thread_ = thread->second;
      chunk_.decode(header, scanner.payload());
      return true;
    } catch (const Malformed&) {
      ++lost_chunks_;
      lost_events_ += header.events;
    }
  }
  return false;
}

}  // namespace furrow::trace
