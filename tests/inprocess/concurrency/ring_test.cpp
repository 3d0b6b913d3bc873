#include <gtest/gtest.h>

#include <thread>

#include "support/private_ring.h"

namespace furrow::testing {
namespace {

using Use = ring::Producer::Use;

bool alive() { return true; }
bool dead() { return false; }

uint64_t fill(ring::Producer& producer, Use use) {
  uint64_t words = 0;
  for (; producer.find_room(1, use); ++words) producer.put_and_commit(words);
  return words;
}

TEST(Ring, DeliversWholeRecordsInOrderThroughManyLaps) {
  constexpr uint64_t kRecords = 300'000;
  const auto length_of = [](uint64_t record) { return 1 + record % 7; };
  PrivateRing ring;
  const std::jthread writer([&] {
    for (uint64_t record = 0; record < kRecords; ++record) {
      const size_t words = length_of(record);
      ASSERT_TRUE(ring.producer.has_room(words) ||
                  ring.producer.wait_for_room(words, Use::kBegin, alive));
      for (size_t word = 0; word < words; ++word) ring.producer.put(record);
      ring.producer.commit();
    }
  });

  for (uint64_t record = 0; record < kRecords; ring.consumer.release()) {
    ring.collector_bell.sleep(5);
    ASSERT_TRUE(ring.consumer.refresh());
    for (; ring.consumer.available() != 0; ++record) {
      ASSERT_GE(ring.consumer.available(), length_of(record));
      for (size_t word = 0; word < length_of(record); ++word) {
        ASSERT_EQ(ring.consumer.take(), record);
      }
    }
  }
}

TEST(Ring, KeepsAQuarterForEnds) {
  PrivateRing ring;
  EXPECT_EQ(fill(ring.producer, Use::kBegin), PrivateRing::kWords / 4 * 3);
  EXPECT_EQ(fill(ring.producer, Use::kEnd), PrivateRing::kWords / 4);
}

TEST(Ring, GivesUpOnADeadCollector) {
  PrivateRing ring;
  fill(ring.producer, Use::kBegin);
  EXPECT_FALSE(ring.producer.wait_for_room(1, Use::kBegin, dead, 1'000'000'000));
}

TEST(Ring, GivesUpOnAStalledCollectorUntilItReadsAgain) {
  PrivateRing ring;
  fill(ring.producer, Use::kBegin);
  EXPECT_FALSE(ring.producer.wait_for_room(1, Use::kBegin, alive, 40));
  EXPECT_FALSE(ring.producer.wait_for_room(1, Use::kBegin, alive, 1'000'000'000));

  ASSERT_TRUE(ring.consumer.refresh());
  ring.consumer.skip(1);
  ring.consumer.release();
  EXPECT_TRUE(ring.producer.wait_for_room(1, Use::kBegin, alive));
}

TEST(Ring, AScribbledTailGivesNoMoreRoomThanThereIs) {
  PrivateRing ring;
  ring.memory->header.tail = 1 << 30;
  EXPECT_FALSE(ring.producer.find_room(PrivateRing::kWords + 1, Use::kEnd));
}

TEST(Bell, ARingBeforeTheSleepIsNotMissed) {
  ring::Bell bell;
  bell.ring();
  EXPECT_TRUE(bell.sleep(1'000'000));
  EXPECT_FALSE(bell.sleep(1));
}

}  // namespace
}  // namespace furrow::testing
