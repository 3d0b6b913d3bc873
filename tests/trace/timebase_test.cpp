#include "trace/read/timebase.h"

#include <algorithm>

#include "support/property.h"

namespace furrow::testing {
namespace {

TEST(Timebase, IsRightToTheNanosecondAfterAWeek) {
  constexpr uint64_t kWeekNs = 604'800'000'000'000;
  trace::Timebase timebase;
  timebase.add({1000, 500});
  timebase.add({1000 + 3 * kWeekNs, 500 + kWeekNs});
  for (const uint64_t ns : {kWeekNs / 2, 2 * kWeekNs}) {
    EXPECT_LE(500 + ns - timebase.to_ns(1000 + 3 * ns), 1U);
  }
  EXPECT_EQ(timebase.to_ns(0), 500U);
}

TEST(Timebase, ConvertsInBulkAsOneByOneAndNeverBackwards) {
  holds([](const std::vector<std::pair<uint8_t, uint8_t>>& steps,
           const std::vector<uint8_t>& small_deltas) {
    trace::Timebase timebase;
    trace::ClockPoint point{100, 100};
    timebase.add({50, 20});
    timebase.add(point);
    for (const auto& [ticks, ns] : steps)
      timebase.add(point = {point.ticks + ticks, point.ns + ns});

    const std::vector<uint32_t> deltas(small_deltas.begin(), small_deltas.end());
    std::vector<uint64_t> ns;
    timebase.convert(0, deltas, ns);
    RC_ASSERT(std::ranges::is_sorted(ns));
    Ticks ticks = 0;
    for (size_t at = 0; at < deltas.size(); ++at) {
      ticks += deltas[at];
      RC_ASSERT(ns[at + 1] == timebase.to_ns(ticks));
    }
  });
}

}  // namespace
}  // namespace furrow::testing
