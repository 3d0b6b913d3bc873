// A cut or damaged stream yields its intact chunks, and never passes for complete.

#include <gmock/gmock.h>

#include <fstream>

#include "base/error.h"
#include "support/property.h"
#include "support/scratch_trace.h"
#include "trace/format/chunk_scanner.h"
#include "trace/write/thread_writer.h"

namespace furrow::testing {
namespace {

class Damage : public ::testing::Test {
 protected:
  static constexpr size_t kChunks = 6;
  static constexpr size_t kEventsPerChunk = 80;

  Damage() {
    scratch.tick_in_nanoseconds();
    trace::ThreadWriter writer(scratch.stream, {1, 1, 1, 1});
    trace::ThreadWriter::Name range(operation("parallel"), "range");
    trace::ThreadWriter::Name span(operation("roctxRangeStartA"), "span");
    Ticks now = 0;
    for (size_t chunk = 0; chunk < kChunks; ++chunk) {
      scratch.tick_in_nanoseconds();
      for (size_t pair = 0; pair < kEventsPerChunk / 2; ++pair, now += 10) {
        writer.begin(range, now, trace::ThreadWriter::Args{now, 2});
        writer.start(span, now + 1, now, {});
        writer.stop(Domain::kRoctx, now + 2, now);
        writer.end(stack_of(Domain::kOpenMp), now + 3);
      }
      writer.flush();
    }
    scratch.stream.end({}, now);
    sound.assign(std::istreambuf_iterator(std::ifstream(path).rdbuf()), {});
    all_events = read(sound).events;
  }

  struct Reading {
    std::vector<SeenEvent> events;
    bool complete;
  };

  Reading read(const std::string& bytes) const {
    std::ofstream(path) << bytes;
    trace::Trace trace(scratch.folder);
    return {read_events(trace), trace.is_complete()};
  }

  ScratchTrace scratch;
  std::filesystem::path path = scratch.folder / "0.stream";
  std::string sound;
  std::vector<SeenEvent> all_events;
};

TEST_F(Damage, AnyChangedByteIsNoticedAndCostsOneChunkAtMost) {
  ASSERT_EQ(all_events.size(), kChunks * kEventsPerChunk);
  for (size_t at = 0; at < sound.size(); at += 3) {
    std::string bytes = sound;
    bytes[at] ^= 0x10;
    const Reading reading = read(bytes);
    ASSERT_FALSE(reading.complete) << at;
    ASSERT_GE(reading.events.size(), all_events.size() - kEventsPerChunk) << at;
    ASSERT_TRUE(std::ranges::includes(all_events, reading.events)) << at;
  }
}

TEST_F(Damage, ACutKeepsTheChunksBeforeIt) {
  size_t events_so_far = 0;
  for (size_t length = sizeof(trace::StreamHeader); length < sound.size(); length += 7) {
    const Reading reading = read(sound.substr(0, length));
    ASSERT_FALSE(reading.complete) << length;
    ASSERT_GE(reading.events.size(), std::exchange(events_so_far, reading.events.size()));
    ASSERT_TRUE(std::ranges::includes(all_events, reading.events)) << length;
  }
  EXPECT_EQ(events_so_far, all_events.size());
}

// The checksums hide the decoder from ordinary damage, so this mends them.
TEST_F(Damage, ForgedPayloadsGiveOnlyWellFormedEvents) {
  holds([this](const std::vector<std::pair<uint16_t, char>>& changes) {
    ScratchTrace forged;
    trace::ChunkScanner scanner(path);
    for (size_t chunk = 0; scanner.next(); ++chunk) {
      std::string payload(scanner.payload());
      for (size_t at = chunk; at < changes.size() && !payload.empty(); at += 3 * kChunks) {
        if (scanner.header().kind != trace::ChunkKind::kEvents) break;
        payload[changes[at].first % payload.size()] = changes[at].second;
      }
      forged.stream.append(scanner.header(), payload);
    }
    forged.stream.flush();
    trace::Trace trace(forged.folder);
    for (const SeenEvent& event : read_events(trace)) RC_ASSERT(event.start_ns <= event.end_ns);
  });
}

TEST_F(Damage, ALaterVersionIsRefusedByName) {
  const trace::StreamHeader later{.version = 99, .inverse_version = ~99U};
  sound.replace(0, sizeof later, trace::bytes_of(later));
  EXPECT_THAT([this] { read(sound); },
              ::testing::ThrowsMessage<Error>(::testing::HasSubstr("format version 99")));
}

}  // namespace
}  // namespace furrow::testing
