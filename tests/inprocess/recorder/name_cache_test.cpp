#include "inprocess/recorder/name_cache.h"

#include <sys/mman.h>
#include <unistd.h>

#include <memory>

#include "support/property.h"

namespace furrow::testing {
namespace {

using recorder::NameCache;
constexpr Operation kPush = operation("roctxRangePushA");

ring::Word remember(NameCache& cache, const char* name) {
  const uint32_t slot = cache.add({kPush, Stack{}, name});
  cache.remember(name, slot);
  return ring::tag(ring::Kind::kEvent, slot);
}

TEST(NameCache, NeverGivesASlotThatNowHoldsAnotherName) {
  const auto cache = std::make_unique<NameCache>();
  std::vector<std::string> in_slot(ring::kSlots);
  size_t hits = 0;
  for (uint64_t step = 0; step < 60'000; ++step) {
    const uint64_t number = step % 2 == 0 ? step % 50 : step;
    const std::string name = std::to_string(number) + std::string(number % 200, '-');
    const uint32_t slot = cache->find({kPush, Stack{}, name});
    if (slot == NameCache::kMissing) {
      in_slot.at(cache->add({kPush, Stack{}, name})) = name;
    } else {
      ASSERT_EQ(in_slot.at(slot), name);
      ++hits;
    }
  }
  EXPECT_GT(hits, 29'000U);
}

TEST(NameCache, TellsOperationsApart) {
  const auto cache = std::make_unique<NameCache>();
  cache->add({kPush, Stack{}, "name"});
  EXPECT_EQ(cache->find({operation("roctxMarkA"), Stack{}, "name"}), NameCache::kMissing);
}

TEST(NameCache, NoticesAnyChangeToAReusedBuffer) {
  const auto cache = std::make_unique<NameCache>();
  alignas(128) std::array<char, 128> buffer{};
  for (size_t length = 0; length < 70; ++length) {
    char* name = &buffer[length % 16];
    buffer.fill('n');
    name[length] = '\0';
    const ring::Word tag = remember(*cache, name);
    name[length + 1] = '?';  // past the end, so no change
    EXPECT_EQ(cache->recall(name), tag);
    EXPECT_EQ(cache->recall_short(name), length < 32 ? tag : 0);

    name[length + 1] = '\0';
    for (size_t at = 0; at <= length; ++at) {
      const char before = std::exchange(name[at], 'X');
      EXPECT_EQ(cache->recall(name) | cache->recall_short(name), 0U) << length << ' ' << at;
      name[at] = before;
    }
  }
}

TEST(NameCache, ReadsNothingFromThePageAfterAName) {
  const auto page = static_cast<size_t>(getpagesize());
  auto* pages = static_cast<char*>(
      mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(pages + page, page, PROT_NONE), 0);
  std::fill_n(pages, page - 1, 'n');
  const auto cache = std::make_unique<NameCache>();
  for (size_t bytes = 1; bytes < 40; ++bytes) {
    const char* name = pages + page - bytes;
    const ring::Word tag = remember(*cache, name);
    EXPECT_EQ(cache->recall(name), tag);
  }
  munmap(pages, 2 * page);
}

TEST(NameCache, FindsABuffersOtherNamesByContent) {
  const auto cache = std::make_unique<NameCache>();
  alignas(64) std::array<char, 64> buffer{"first"};
  const ring::Word first = remember(*cache, buffer.data());
  buffer = {"second"};
  EXPECT_EQ(cache->recall_by_content(kPush, buffer.data()), 0U);
  remember(*cache, buffer.data());
  buffer = {"first"};
  for (int round = 0; round < 2; ++round)
    EXPECT_EQ(cache->recall_by_content(kPush, buffer.data()), first);
  EXPECT_EQ(cache->recall_short(buffer.data()), first);  // twice in a row earns the short cut
}

TEST(NameCache, KnowsNoNullName) {
  const auto cache = std::make_unique<NameCache>();
  EXPECT_EQ(cache->recall(nullptr), 0U);
}

}  // namespace
}  // namespace furrow::testing
