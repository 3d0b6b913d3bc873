// The tables behind NVTX's and ITT's handles, which threads share with no lock.

#include <gtest/gtest.h>

#include <set>
#include <thread>

#include "inprocess/support/lock_free_map.h"
#include "inprocess/support/registry.h"

namespace furrow::testing {
namespace {

constexpr size_t kRacers = 4;

template <typename Work>
void on_each_thread(Work work) {
  std::array<std::jthread, kRacers> threads;
  for (size_t index = 0; index < kRacers; ++index) threads[index] = std::jthread(work, index);
}

TEST(Registry, GivesRacingThreadsOneEntryForEachText) {
  constexpr size_t kTexts = 20'000;
  static Registry<size_t> registry;
  std::array<std::vector<const size_t*>, kRacers> seen;
  on_each_thread([&seen](size_t thread) {
    for (size_t number = 0; number < kTexts; ++number) {
      const auto* entry = registry.find_or_add(number % 2, std::to_string(number / 2),
                                               [number](auto& fresh) { fresh.value = number; });
      ASSERT_EQ(entry->value, number);
      seen[thread].push_back(&entry->value);
    }
  });
  for (const auto& entries : seen) EXPECT_EQ(entries, seen[0]);
  EXPECT_EQ(std::set(seen[0].begin(), seen[0].end()).size(), kTexts);
}

TEST(LockFreeMap, KeepsKeysThatCollideApart) {
  static LockFreeMap table;
  on_each_thread([](size_t thread) {
    const uint64_t key = uint64_t{thread} << 40;
    for (uint64_t round = 0; round < 20'000; ++round) {
      ASSERT_TRUE(table.put(key, round));
      ASSERT_EQ(table.take(key), round);
      ASSERT_FALSE(table.get(key).has_value());
    }
  });
}

TEST(LockFreeMap, SaysWhenItHasNoRoom) {
  static LockFreeMap table;
  uint64_t stored = 0;
  while (table.put(stored << 40, stored)) ++stored;
  for (uint64_t number = 0; number < stored; ++number) EXPECT_EQ(table.take(number << 40), number);
  EXPECT_TRUE(table.put(stored << 40, 0));
}

}  // namespace
}  // namespace furrow::testing
