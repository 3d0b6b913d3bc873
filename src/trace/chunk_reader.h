#pragma once

#include <functional>
#include <optional>

#include "trace/chunk_scanner.h"
#include "trace/event_chunk.h"
#include "trace/trace.h"

namespace furrow::trace {

// Told the fraction of the work that is done.
using Progress = std::function<void(double)>;

// Yields a trace's sound chunks of events, each thread's in order. Others become notices.
class ChunkReader {
 public:
  ChunkReader(Trace& trace, Progress progress) : trace_(trace), progress_(std::move(progress)) {}

  bool next();

  [[nodiscard]] const EventChunk& chunk() const { return chunk_; }
  [[nodiscard]] const Thread& thread() const { return *thread_; }
  [[nodiscard]] const Timebase& timebase() const { return trace_.streams[stream_].timebase; }

 private:
  bool next_in(const Stream& stream, ChunkScanner& scanner);

  Trace& trace_;
  Progress progress_;
  size_t stream_ = 0;
  uint64_t bytes_done_ = 0;
  uint64_t lost_chunks_ = 0;
  uint64_t lost_events_ = 0;
  std::optional<ChunkScanner> scanner_;
  EventChunk chunk_;
  const Thread* thread_ = nullptr;
};

}  // namespace furrow::trace
