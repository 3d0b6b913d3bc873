// The bytes of a trace. docs/trace-format.md describes them in full.
#pragma once

#include <array>
#include <bit>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "common/model/event.h"

namespace furrow::trace {

inline constexpr std::string_view kStreamExtension = ".stream";
inline constexpr uint32_t kFormatVersion = 5;  // each so far only adds to the one before

struct StreamHeader {
  std::array<char, 8> magic = {'\x89', 'F', 'U', 'R', 'R', 'O', 'W', '\n'};
  uint32_t version = kFormatVersion;
  uint32_t inverse_version = ~kFormatVersion;  // tells a later version from a damaged one
};

enum class ChunkKind : uint16_t {
  kRun = 1,
  kClock = 2,
  kProcess = 3,
  kProcessEnd = 4,
  kThread = 5,
  kEvents = 6,
  kNotice = 7,
  kEnd = 8,
  kMembership = 9,
  kExchange = 10,
  kPart = 11,
  kFrames = 12,
  kStacks = 13,
  kSampledProcess = 14,
  kSampledThread = 15,
  kSamples = 16,
};

// Opening a trace tests the checksums of these, and leaves what is in them for later.
constexpr bool is_read_on_demand(ChunkKind kind) {
  return kind == ChunkKind::kFrames || kind == ChunkKind::kStacks || kind == ChunkKind::kSamples;
}

// Whose chunk it is. `process` and `thread` count from 1 and, unlike the kernel's ids, are never
// used twice in a stream. Sampled processes and threads are counted apart.
struct Origin {
  uint32_t process = 0;
  uint32_t thread = 0;
  uint32_t pid = 0;
  uint32_t tid = 0;
};

// A device's queue is stored as a thread is, with a tid above any that a kernel gives.
inline constexpr uint32_t kFirstTrackTid = 1'000'000'000;

enum class TrackKind : uint8_t { kThread = 0, kQueue = 1, kMemory = 2 };

struct TrackId {
  TrackKind kind = TrackKind::kThread;
  int32_t device = 0;
  uint64_t queue = 0;  // 0 is the device's copy engines

  auto operator<=>(const TrackId&) const = default;
};

inline constexpr std::string_view kChunkMagic = "\xf7\x63hk";
inline constexpr uint16_t kHasCrossing = 1;  // a range ended while one inside it was open
inline constexpr uint16_t kHasNoSpans =
    2;  // nor intervals, so a reader of another time may skip it

struct ChunkHeader {
  std::array<char, 4> magic{};
  ChunkKind kind{};
  uint16_t flags = 0;
  uint32_t sequence = 0;
  uint32_t payload_bytes = 0;
  Origin origin{};
  Ticks first = 0;
  Ticks last = 0;
  uint64_t payload_checksum = 0;
  uint32_t events = 0;
  uint32_t header_checksum = 0;
};

// Each event is one of these, or kFirstLabel plus the index of its label.
inline constexpr uint32_t kEndInnermost = 0;
inline constexpr uint32_t kEndBuried = 1;  // one word: how many open ranges lie inside it
inline constexpr uint32_t kStopSpan = 2;   // one word: the span's key
inline constexpr uint32_t kFirstLabel = 3;

// These count from 1 in each stream. Call stack 0 has no frames.
enum class FrameId : uint32_t {};
enum class CallStackId : uint32_t {};
inline constexpr std::string_view kStackArg = "stack";

// How the recorded command ended, in the kEnd chunk.
struct Outcome {
  enum class Kind : uint8_t { kUnknown = 0, kExited = 1, kSignalled = 2 };
  Kind kind = Kind::kUnknown;
  int code = 0;
};

// What the recording cost, in the kEnd chunk. Each is 0 where it is not known.
struct Cost {
  uint64_t clock_ps = 0;      // of one reading of the clock
  uint64_t collector_ns = 0;  // of CPU time
};

struct ClockPoint {
  Ticks ticks = 0;
  uint64_t ns = 0;  // CLOCK_MONOTONIC
};

uint64_t checksum(std::string_view bytes);
uint32_t header_checksum(const ChunkHeader& header);

template <typename Struct>
std::string_view bytes_of(const Struct& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// For reading into.
std::span<char> room_of(auto& value) { return {reinterpret_cast<char*>(&value), sizeof value}; }

static_assert(std::endian::native == std::endian::little);
static_assert(sizeof(StreamHeader) == 16);
static_assert(sizeof(ChunkHeader) == 64 && offsetof(ChunkHeader, origin) == 16 &&
              offsetof(ChunkHeader, header_checksum) == 60);

}  // namespace furrow::trace
