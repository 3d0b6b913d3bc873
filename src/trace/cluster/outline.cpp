#include "trace/cluster/outline.h"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <vector>

#include "base/error.h"
#include "base/packing.h"
#include "trace/format/payload.h"

namespace furrow::cluster {
namespace {

using trace::ChunkHeader;
using trace::ChunkKind;

struct Chunk {
  void serialize(auto& archive) {
    archive(cereal::binary_data(&header, sizeof header), end, payload);
  }

  ChunkHeader header;
  uint64_t end = 0;
  std::optional<std::string> payload{};  // none if of events or damaged; empty if read on demand
};

std::vector<Chunk> chunks_of(trace::ChunkSource& source) {
  std::vector<Chunk> chunks;
  while (source.next()) {
    Chunk& chunk = chunks.emplace_back(Chunk{source.header(), source.position()});
    if (chunk.header.kind == ChunkKind::kEvents) continue;
    try {
      chunk.payload = source.payload();
      if (is_read_on_demand(chunk.header.kind)) chunk.payload->clear();
    } catch (const trace::Malformed&) {
      chunk.payload.reset();
    }
  }
  return chunks;
}

// Indexing the result gives the same but for the threads' lists of chunks. So chunks that are out
// of order, which it counts as damage, stay as they are. So does each thread's last, which tells
// how it ended.
std::vector<Chunk> join_events(std::vector<Chunk> chunks) {
  std::vector<Chunk> joined;
  std::unordered_map<uint32_t, size_t> latest;  // by thread
  std::unordered_map<uint32_t, size_t> begun;   // by process: nothing is moved up past its start
  std::unordered_map<uint32_t, const Chunk*> last;  // by thread
  for (const Chunk& chunk : chunks) {
    if (chunk.header.kind == ChunkKind::kEvents) last[chunk.header.origin.thread] = &chunk;
  }
  for (Chunk& chunk : chunks) {
    const ChunkHeader& header = chunk.header;
    if (header.kind == ChunkKind::kProcess) begun[header.origin.process] = joined.size();
    if (header.kind == ChunkKind::kEvents && header.first <= header.last) {
      const auto [entry, is_first] = latest.try_emplace(header.origin.thread, joined.size());
      ChunkHeader* earlier = is_first ? nullptr : &joined[entry->second].header;
      if (earlier != nullptr && earlier->last <= header.first) {
        if (&chunk != last[header.origin.thread] &&
            earlier->origin.process == header.origin.process &&
            entry->second >= begun[header.origin.process] &&
            header.events <= UINT32_MAX - earlier->events) {
          earlier->last = header.last;
          earlier->events += header.events;
          earlier->flags = (earlier->flags | header.flags) & trace::kHasCrossing;
          continue;
        }
        entry->second = joined.size();
      }
    }
    joined.push_back(std::move(chunk));
  }
  return joined;
}

// The clock's chunks, if the reader will take a point from each. Else none.
std::vector<const Chunk*> orderly_clocks(const std::vector<Chunk>& chunks) {
  std::vector<const Chunk*> clocks;
  std::optional<trace::ClockPoint> latest;
  for (const Chunk& chunk : chunks) {
    if (chunk.header.kind != ChunkKind::kClock || !chunk.payload) continue;
    try {
      trace::PayloadReader in(*chunk.payload);
      const trace::ClockPoint first{chunk.header.first, in.number()};
      const trace::ClockPoint last{chunk.header.last, in.number()};
      if (latest && (first.ticks != clocks[0]->header.first || last.ticks <= latest->ticks ||
                     last.ns <= latest->ns)) {
        return {};
      }
      latest = last;
    } catch (const trace::Malformed&) {
      return {};
    }
    clocks.push_back(&chunk);
  }
  return clocks;
}

// A stream has two readings of its clock for each second. Those that are kept lie on either side of
// every time that the other chunks name, so these times come out the same.
std::vector<Chunk> thin_out_clocks(const std::vector<Chunk>& chunks) {
  std::vector<Ticks> named;
  for (const Chunk& chunk : chunks) {
    if (chunk.header.kind == ChunkKind::kClock && chunk.payload) continue;
    named.insert(named.end(), {chunk.header.first, chunk.header.last});
  }
  std::ranges::sort(named);

  std::vector<bool> is_needed(chunks.size(), true);
  const std::vector<const Chunk*> clocks = orderly_clocks(chunks);
  for (size_t at = 2; at + 2 < clocks.size(); ++at) {
    const auto next = std::ranges::lower_bound(named, clocks[at - 1]->header.last);
    is_needed[static_cast<size_t>(clocks[at] - chunks.data())] =
        next != named.end() && *next <= clocks[at + 1]->header.last;
  }
  std::vector<Chunk> kept;
  for (size_t at = 0; at < chunks.size(); ++at) {
    if (is_needed[at]) kept.push_back(chunks[at]);
  }
  return kept;
}

std::string pack_outline(const trace::ChunkSource& source, const std::vector<Chunk>& chunks) {
  return pack(std::string(), source.size(), source.skipped_bytes(), source.missing_chunks(),
              chunks);
}

class OutlineReader final : public trace::ChunkSource {
 public:
  explicit OutlineReader(std::string_view bytes) {
    std::string failure;
    unpack(bytes, failure);
    if (!failure.empty()) throw Error("{}", failure);
    unpack(bytes, failure, size_, skipped_bytes_, missing_chunks_, chunks_);
  }

  bool next() override {
    if (read_ == chunks_.size()) return false;
    header_ = chunks_[read_].header;
    position_ = chunks_[read_++].end;
    return true;
  }

  std::string_view payload() override {
    const std::optional<std::string>& payload = chunks_[read_ - 1].payload;
    if (!payload) throw trace::Malformed();
    return *payload;
  }

 private:
  std::vector<Chunk> chunks_;
  size_t read_ = 0;
};

}  // namespace

Outlines outline(const std::filesystem::path& stream) {
  try {
    trace::ChunkScanner scanner(stream);
    std::vector<Chunk> chunks = chunks_of(scanner);
    std::string full = pack_outline(scanner, chunks);
    return {std::move(full),
            pack_outline(scanner, thin_out_clocks(join_events(std::move(chunks))))};
  } catch (const Error& error) {
    const std::string failure = pack(std::string(error.what()));
    return {failure, failure};
  }
}

std::unique_ptr<trace::ChunkSource> read_outline(std::string_view bytes) {
  return std::make_unique<OutlineReader>(bytes);
}

}  // namespace furrow::cluster
