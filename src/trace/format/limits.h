// What a reader refuses, so that a few forged bytes cannot take all memory. See docs/limits.md.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "trace/format/payload.h"

namespace furrow::trace {

// Of one thread. The collector drops ranges that begin deeper.
inline constexpr uint64_t kMostOpenRanges = 1'000'000;
// Of one stream, so that the tid of any track fits an int.
inline constexpr uint32_t kMostThreads = 1'000'000'000;
// With its tags, and after demangling.
inline constexpr uint64_t kMostStoredNameBytes = 1 << 20;
inline constexpr uint64_t kMostEventsPayloadBytes = 1 << 30;
inline constexpr uint64_t kMostOtherPayloadBytes = 16 << 20;

// A chunk repeats the open ranges, so a deep stack gets longer chunks. The short ones' columns stay
// in the second-level cache.
constexpr uint64_t most_chunk_events(uint64_t open_ranges) {
  return std::max<uint64_t>(1 << 14, 2 * open_ranges);
}

// Earlier versions recorded any depth. Real times and names do not compress to nothing, so a chunk
// may hold more where it takes the room for that on disk.
struct ChunkLimits {
  explicit constexpr ChunkLimits(uint64_t payload_bytes)
      : bytes(std::clamp<uint64_t>(4096 * payload_bytes, 64 << 20, 1 << 30)),
        open_ranges(std::max<uint64_t>(1 << 20, 8 * payload_bytes)),
        entries(std::max<uint64_t>(1 << 21, 8 * payload_bytes)) {}

  uint64_t bytes;  // of the dictionary, and as many of the events' words
  uint64_t open_ranges;
  uint64_t entries;  // operations, their arguments, labels and their tags
};

enum class Limit : uint8_t { kNone, kChunkSize, kDepth, kNameLength, kThreads };

constexpr std::string_view subject_of(Limit limit) {
  switch (limit) {
    case Limit::kChunkSize: return "the size of a chunk";
    case Limit::kDepth: return "the depth of nesting";
    case Limit::kNameLength: return "the length of a name";
    case Limit::kThreads: return "the number of threads";
    case Limit::kNone: break;
  }
  return "";
}

struct PastLimit : Malformed {
  explicit PastLimit(Limit which) : limit(which) {}

  Limit limit;
};

inline uint64_t at_most(uint64_t most, uint64_t value, Limit limit) {
  if (value > most) throw PastLimit(limit);
  return value;
}

}  // namespace furrow::trace
