#include "analysis/durations.h"

#include <algorithm>
#include <numeric>
#include <random>

#include "support/property.h"

namespace furrow::testing {
namespace {

TEST(Durations, SumsAreExactAndPercentilesWithinOnePercent) {
  holds([](uint64_t seed) {
    std::mt19937_64 random(seed);
    std::vector<uint64_t> values(*rc::gen::inRange<size_t>(1, 3000));
    const uint64_t widest = 1 + random() % 48;
    analysis::Durations durations;
    for (uint64_t& value : values) {
      value = random() >> (63 - random() % widest);
      durations.add(value);
    }
    durations.settle();
    std::ranges::sort(values);

    RC_ASSERT(durations.count() == values.size());
    RC_ASSERT(durations.total() == std::reduce(values.begin(), values.end()));
    RC_ASSERT(durations.min() == values.front());
    RC_ASSERT(durations.max() == values.back());
    for (const unsigned percent : {1U, 50U, 99U, 100U}) {
      const uint64_t exact = values[(values.size() * percent + 99) / 100 - 1];
      const uint64_t found = durations.percentile(percent);
      RC_ASSERT(std::max(exact, found) - std::min(exact, found) <= exact / 100);
    }
  });
}

TEST(Durations, MergeAsIfAddedToOne) {
  for (const uint64_t ours : {0U, 1U, 2U, 500U}) {
    for (const uint64_t theirs : {0U, 1U, 2U, 500U}) {
      analysis::Durations merged;
      analysis::Durations other;
      analysis::Durations whole;
      for (uint64_t at = 0; at < ours + theirs; ++at) {
        (at < ours ? merged : other).add(1000 + at);
        whole.add(1000 + at);
      }
      merged.merge(other);
      merged.settle();
      whole.settle();
      const uint64_t count = ours + theirs;
      EXPECT_EQ(merged.count(), count);
      EXPECT_EQ(merged.total(), 1000 * count + count * (count - 1) / 2);
      EXPECT_EQ(merged.min(), count == 0 ? 0 : 1000);
      EXPECT_EQ(merged.max(), count == 0 ? 0 : 999 + count);
      EXPECT_EQ(merged.percentile(50), whole.percentile(50));
      const std::vector<uint64_t> bins = merged.histogram(8);
      EXPECT_EQ(std::reduce(bins.begin(), bins.end()), count);
    }
  }
}

TEST(Durations, NoneGiveZeros) {
  analysis::Durations durations;
  durations.settle();
  EXPECT_EQ(durations.min() + durations.mean() + durations.percentile(50), 0U);
}

}  // namespace
}  // namespace furrow::testing
