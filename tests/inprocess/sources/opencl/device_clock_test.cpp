#include "inprocess/sources/opencl/device_clock.h"

#include "support/property.h"

namespace furrow::testing {
namespace {

using opencl::DeviceClock;

constexpr uint64_t kSecond = 1'000'000'000;

TEST(DeviceClock, FollowsTheEnqueueThatWasStampedSoonest) {
  DeviceClock clock;
  // The host's clock leads by a second. The first is stamped after 700 ns, the second after 100.
  EXPECT_EQ(clock.place({1700, 2000, 2500}, {kSecond + 1000, kSecond + 9000}).start_ns,
            kSecond + 1300);
  EXPECT_EQ(clock.place({3100, 4000, 4500}, {kSecond + 3000, kSecond + 9000}).start_ns,
            kSecond + 3900);
  EXPECT_EQ(clock.place({5900, 6000, 6500}, {kSecond + 5000, kSecond + 9000}).start_ns,
            kSecond + 5900);
}

TEST(DeviceClock, RecoversWhenTheDevicesClockJumps) {
  for (const uint64_t jump : {100 * kSecond, -(100 * kSecond)}) {
    DeviceClock clock;
    clock.place({1000, 2000, 2500}, {kSecond + 1000, kSecond + 3000});
    const DeviceClock::Times times =
        clock.place({jump + 5000, jump + 6000, jump + 6500}, {kSecond + 5000, kSecond + 9000});
    EXPECT_EQ(times.start_ns, kSecond + 6000);
    EXPECT_EQ(times.end_ns, kSecond + 6500);
  }
}

TEST(DeviceClock, KeepsWorkInOrderAndCloseUnderDrift) {
  holds([](uint64_t origin, int8_t parts_in_a_million,
           const std::vector<std::array<uint16_t, 4>>& commands) {
    const auto on_device = [&](uint64_t ns) {
      return origin + ns +
             static_cast<uint64_t>(static_cast<int64_t>(ns) * parts_in_a_million / 1'000'000);
    };
    DeviceClock clock;
    uint64_t enqueued = kSecond, end = 0, placed_end = 0, drift = 0;
    for (const auto& [pause, stamping, length, lateness] : commands) {
      enqueued += uint64_t{pause} * 100;
      const uint64_t start = std::max(end, enqueued + stamping);
      end = start + uint64_t{length} * 100;
      const DeviceClock::Times times =
          clock.place({on_device(enqueued + stamping), on_device(start), on_device(end)},
                      {enqueued, end + lateness});
      drift = std::max(drift, (end - enqueued) / 2000 + 2);
      RC_ASSERT(times.start_ns >= enqueued && times.end_ns <= end + lateness);
      RC_ASSERT(times.start_ns + stamping + drift >= start);
      RC_ASSERT(times.start_ns + drift >= placed_end);
      placed_end = times.end_ns;
    }
  });
}

TEST(DeviceClock, KeepsNonsenseWithinWhatIsKnown) {
  holds([](const std::vector<std::array<uint64_t, 3>>& all_stamps) {
    DeviceClock clock;
    uint64_t now = kSecond;
    for (const auto& [queued, start, end] : all_stamps) {
      const DeviceClock::Times times = clock.place({queued, start, end}, {now, now + 500});
      RC_ASSERT(now <= times.start_ns && times.start_ns <= times.end_ns);
      RC_ASSERT(times.end_ns <= (now += 500));
    }
  });
}

}  // namespace
}  // namespace furrow::testing
