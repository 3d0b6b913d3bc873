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

TEST(Durations, NoneGiveZeros) {
  analysis::Durations durations;
  durations.settle();
  EXPECT_EQ(durations.min() + durations.mean() + durations.percentile(50), 0U);
}

}  // namespace
}  // namespace furrow::testing
