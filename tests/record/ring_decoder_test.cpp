// The collector against rings that a program has scribbled on.

#include "record/collector/ring_decoder.h"

#include <random>

#include "support/private_ring.h"
#include "support/property.h"
#include "support/scratch_trace.h"

namespace furrow::testing {
namespace {

using ring::Kind;

struct DecodedRing : PrivateRing {
  DecodedRing() {
    scratch.tick_in_nanoseconds();
    producer.put(ring::record(ring::tag(Kind::kThread), 7));
  }

  void put_range(std::string_view name) {
    const auto row = static_cast<uint64_t>(operation("roctxRangePushA"));
    producer.put(ring::record(ring::tag(Kind::kText, 0), row << 16 | name.size()));
    producer.put_bytes(name.data(), name.size());
    producer.put(ring::record(ring::tag(Kind::kEvent, 0), ring::monotonic_ns()));
    producer.put(ring::record(ring::tag(Kind::kEnd, 0), ring::monotonic_ns()));
    producer.commit();
  }

  std::pair<std::vector<SeenEvent>, bool> events_and_completeness() {
    if (decoder.thread() != nullptr) decoder.thread()->flush();
    devices.finish(ring::monotonic_ns());
    devices.tracks().flush();
    scratch.stream.end({}, ring::monotonic_ns());
    trace::Trace trace(scratch.folder);
    return {read_events(trace), trace.is_complete()};
  }

  ScratchTrace scratch;
  collector::Teams teams;
  collector::Destination destination{scratch.stream};
  trace::DeviceTracks tracks{destination.builder, {1, 0, 1, 0}};
  collector::Devices devices{tracks, destination};
  collector::RingDecoder decoder{
      consumer,   ring::ClockKind::kSystem, ring::monotonic_ns(), {1, 0, 1, 0}, teams, devices,
      destination};
};

TEST(RingDecoder, ReportsNonsenseAndReadsOnAfterIt) {
  DecodedRing ring;
  ring.put_range("before");
  ring.producer.put_and_commit(0);
  ring.decoder.drain();
  ring.put_range("after");
  ring.decoder.drain();

  const auto [events, complete] = ring.events_and_completeness();
  ASSERT_EQ(events.size(), 2U);
  EXPECT_EQ(events[0].name + ' ' + events[1].name, "before after");
  EXPECT_FALSE(complete);
}

TEST(RingDecoder, ReportsAnImpossibleHead) {
  DecodedRing ring;
  ring.memory->header.head = 3 * PrivateRing::kWords;
  ring.decoder.drain();
  EXPECT_FALSE(ring.events_and_completeness().second);
}

TEST(RingDecoder, WritesAReadableTraceWhateverTheRingHolds) {
  holds([](uint64_t seed) {
    std::mt19937_64 random(seed);
    DecodedRing ring;
    ring.put_range("sound");
    ring.decoder.drain();
    for (int round = 0; round < 200; ++round) {
      ring.put_range("scribbled");
      // Plausible records, since pure noise is refused at once.
      for (uint64_t words = random() % 8; words > 0; --words) {
        const std::array<uint64_t, 4> values = {ring::monotonic_ns(), random() % 9, random(),
                                                (random() % kOperationCount) << 16};
        ring.producer.put(ring::record(ring::tag(static_cast<Kind>(random() % 12), random() % 4),
                                       values[random() % values.size()]));
      }
      ring.producer.commit();
      ring.decoder.drain();
    }
    const std::vector<SeenEvent> events = ring.events_and_completeness().first;
    RC_ASSERT(std::ranges::count(events, "sound", &SeenEvent::name) >= 1);
    for (const SeenEvent& event : events) RC_ASSERT(event.start_ns <= event.end_ns);
  });
}

TEST(RingLayout, TimesComeBackWholeFromEitherSideOfTheAnchor) {
  holds([](uint64_t anchor, int32_t seconds) {
    const Ticks time = anchor + static_cast<Ticks>(int64_t{seconds % 40'000} * 3'000'000'000);
    RC_ASSERT(ring::time_of(ring::record(ring::tag(Kind::kEnd), time), anchor) == time);
  });
}

}  // namespace
}  // namespace furrow::testing
