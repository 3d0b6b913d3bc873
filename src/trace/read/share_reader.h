#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "trace/format/stream_file.h"
#include "trace/read/excerpt.h"

namespace furrow::trace {

// The payload lies in `buffer`. Throws Malformed unless the chunk is as it was indexed.
using StoredChunk = std::pair<ChunkHeader, std::string_view>;
StoredChunk read_indexed_chunk(StreamFile& file, const ChunkEntry& entry, std::string& buffer);

// Yields the excerpts of a share, found through the chunk index. It changes nothing in the trace.
class ShareReader {
 public:
  // Each thread's chunks come in order of time in any case.
  enum class Order : uint8_t { kAsStored, kByTime, kByRank };

  ShareReader(const Trace& trace, const Share& share, Order order);

  // For readers that can tell that they have no use for a chunk.
  enum class Need : uint8_t { kNothing, kSpans, kAll };
  using Chooser = std::function<Need(const Thread&, const ChunkEntry&)>;

  bool next(const Chooser& choose = {});

  // A chunk with only its dictionary decoded, or null if it is damaged. It spoils the excerpt.
  const EventChunk* peek(const Thread& thread, const ChunkEntry& entry);

  [[nodiscard]] const Excerpt& excerpt() const { return excerpt_; }
  [[nodiscard]] double progress() const {
    return static_cast<double>(next_) / static_cast<double>(tasks_.size());
  }
  [[nodiscard]] const std::vector<LostChunk>& lost() const { return lost_; }

 private:
  enum class Purpose : uint8_t { kEvents, kOpening, kSpans };

  struct Task {
    const Thread* thread;
    const ChunkEntry* chunk;
    Purpose purpose;
  };

  void plan(const Thread& thread);
  bool decode(const Thread& thread, const ChunkEntry& entry, bool dictionary_only = false);
  bool decode_earlier(const Task& task);

  const Trace& trace_;
  const Share& share_;
  std::vector<Task> tasks_;
  size_t next_ = 0;
  const Stream* open_stream_ = nullptr;
  StreamFile file_;
  std::string buffer_;
  EventChunk chunk_;
  Excerpt excerpt_;
  std::vector<LostChunk> lost_;
};

}  // namespace furrow::trace
