#include "analysis/durations.h"

#include <algorithm>
#include <numeric>
#include <random>

#include "analysis/serialize.h"
#include "analysis/summary/exact_sum.h"
#include "support/property.h"
#include "support/scratch_trace.h"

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

TEST(Durations, ComeBackFromBytesAsTheyWere) {
  for (const uint64_t count : {0U, 1U, 2U, 100U, 128U, 129U, 500U}) {
    analysis::Durations sent;
    for (uint64_t at = 0; at < count; ++at) sent.add(at * at);
    std::istringstream bytes(pack(sent));
    analysis::Durations received;
    cereal::BinaryInputArchive archive(bytes);
    archive(received);
    EXPECT_EQ(bytes.peek(), EOF);
    // Percentiles stop being exact at the same count on both sides.
    for (uint64_t more = 0; more < 40; ++more) {
      sent.add(1001 * more);
      received.add(1001 * more);
    }
    sent.settle();
    received.settle();
    EXPECT_EQ(received.total(), sent.total());
    EXPECT_EQ(received.percentile(50), sent.percentile(50));
    EXPECT_EQ(received.histogram(20), sent.histogram(20));
  }
}

TEST(Serialize, ALargeValueIsSentCompressedAndComesBackWhole) {
  ScratchTrace scratch;
  scratch.stream.end({}, 100);
  const trace::Trace trace(scratch.folder);
  std::vector<std::pair<uint64_t, std::string>> sent(100'000);
  for (size_t at = 0; at < sent.size(); ++at) sent[at] = {at, std::string(at % 7, 'x')};
  const std::string bytes = analysis::pack_compressed(sent);
  EXPECT_LT(bytes.size(), pack(sent).size() / 4);
  EXPECT_EQ(analysis::unpack_as<decltype(sent)>(bytes, trace, nullptr), sent);
}

// Whole numbers of up to 120 bits, whose sum an integer holds exactly. Sparse ones make for ties.
TEST(ExactSum, IsTheTrueSumRoundedOnce) {
  holds([](uint64_t seed) {
    __extension__ using Wide = __int128;
    std::mt19937_64 random(seed);
    Wide exact = 0;
    analysis::ExactSum sum;
    for (int terms = 0; terms < 100; ++terms) {
      const Wide term = (static_cast<Wide>(random() % 7) - 3) * (Wide{1} << random() % 118);
      exact += term;
      sum.add(static_cast<long double>(term));
      RC_ASSERT(sum.rounded() == static_cast<long double>(exact));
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
