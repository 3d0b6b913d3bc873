// Device work with times that are set by hand.

#include <gmock/gmock.h>

#include "analysis/diagnose/diagnosis.h"
#include "support/sampled_activity.h"
#include "support/scratch_trace.h"

namespace furrow::testing {
namespace {

class DeviceScript {
 public:
  static constexpr uint64_t kUs = 1000;
  using Briefs =
      std::vector<std::tuple<std::string_view, std::string, uint64_t>>;  // in microseconds

  void host(const std::string& text, uint64_t us) {
    const uint64_t start = std::exchange(now_, now_ + us * kUs);
    process_.thread(1).range(operation("roctxRangePushA"), text, start, now_);
  }

  void compute(const std::string& function, uint64_t ms) {
    add_activity(samples_ ? *samples_ : samples_.emplace(scratch_.builder, 1, 1), 1, now_, ms,
                 trace::ThreadState::kRunning, in(function));
    host("host", ms * 1000);
  }

  // These start now, and the host waits for `wait_us`.
  void kernel(const std::string& name, uint64_t us, uint64_t wait_us, int32_t device = 0) {
    process_.devices.kernel({{++launches_, device, 1, 0}, name, 0, 0, {}, {}, 0, 0}, now_,
                            now_ + us * kUs, 1);
    wait(wait_us);
  }
  void copy(uint64_t us, uint64_t wait_us) {
    process_.devices.copy({{++launches_, 0, 0, 0}, Transfer::kCopy, kHost, 0, us * 10'000}, now_,
                          now_ + us * kUs, 1);
    wait(wait_us);
  }

  // The same however the trace is divided.
  Briefs findings() {
    scratch_.stream.clock({0, 0}, {now_, now_});
    process_.thread(1).set_name("host");
    if (samples_) samples_->write();
    scratch_.builder.finish({}, now_);
    trace::Trace trace(scratch_.folder);
    std::array<Briefs, 2> briefs;
    for (Briefs& each : briefs) {
      diagnosis = analysis::diagnose(trace, {});
      for (const auto& finding : diagnosis.findings)
        each.emplace_back(finding.kind, finding.where, finding.lost_ns / kUs);
      trace.events_per_share = 10;
    }
    EXPECT_EQ(briefs[0], briefs[1]);
    return briefs[0];
  }

  analysis::Diagnosis diagnosis;

 private:
  void wait(uint64_t us) {
    now_ += us * kUs;
    if (launches_ % 4 == 0) process_.devices.flush();
  }

  ScratchTrace scratch_;
  trace::ProcessBuilder& process_ = scratch_.builder.process(1, {"made-up"}, kUs);
  std::optional<MadeUpSamples> samples_;
  uint64_t now_ = kUs;
  uint64_t launches_ = 0;
};

TEST(DeviceFindings, AreNoneWhereKernelsHideTheCopiesAndTheHost) {
  DeviceScript script;
  for (int step = 0; step < 50; ++step) {
    script.kernel("k", 1000, 0);
    script.copy(600, 0);
    script.host("prepare", 1005);
  }
  EXPECT_THAT(script.findings(), ::testing::IsEmpty());
  EXPECT_EQ(script.diagnosis.devices.at(0).computing_ns, 50'000'000);
  EXPECT_EQ(script.diagnosis.devices.at(0).idle.rest_ns, 49 * 5000);
}

TEST(DeviceFindings, NameWhatTheHostDoesWhileTheDeviceIsIdle) {
  DeviceScript script;
  for (int step = 0; step < 3; ++step) {
    script.kernel("k", 1000, 1000);
    script.host("log", 100);
    script.host("solve on host", 2900);
  }
  script.kernel("k", 1000, 6000);
  script.kernel("last", 1000, 1000);
  EXPECT_EQ(script.findings(), (DeviceScript::Briefs{{"device_idle", "solve on host", 9000},
                                                     {"device_idle", "before last", 5000}}));
}

TEST(DeviceFindings, TellShortGapsFromLongOnes) {
  DeviceScript script;
  for (int step = 0; step < 101; ++step) script.kernel("tiny", 2, 12);
  EXPECT_EQ(script.findings(), (DeviceScript::Briefs{{"launch_bound", "tiny", 1000}}));
}

TEST(DeviceFindings, CountOnlyThePartOfACopyThatNoKernelHides) {
  DeviceScript script;
  for (int step = 0; step < 40; ++step) {
    script.copy(3000, 2000);
    script.kernel("k", 2000, 2000);
  }
  EXPECT_EQ(script.findings(),
            (DeviceScript::Briefs{{"transfer_bound", "host to device", 80'000}}));
}

TEST(DeviceFindings, DivideLostTimeAmongDevices) {
  DeviceScript script;
  for (int step = 0; step < 3; ++step) {
    script.kernel("k", 1000, 0, 0);
    script.kernel("k", 1000, 1000, 1);
    script.host("exchange", 500);
  }
  EXPECT_EQ(script.findings(), (DeviceScript::Briefs{{"device_idle", "exchange", 1000}}));
  EXPECT_EQ(script.diagnosis.efficiency.threads, 2);
  EXPECT_DOUBLE_EQ(script.diagnosis.efficiency.parallel, 0.75);
}

TEST(DeviceFindings, CountDevicesThatTakeTurns) {
  DeviceScript script;
  script.kernel("heavy", 3000, 3000, 0);
  script.kernel("light", 1000, 1000, 1);
  EXPECT_EQ(script.findings(),
            (DeviceScript::Briefs{{"device_idle", "device 1, which runs light", 1500},
                                  {"device_idle", "device 0, which runs heavy", 500}}));
  EXPECT_EQ(script.diagnosis.efficiency.threads, 2);
  EXPECT_DOUBLE_EQ(script.diagnosis.efficiency.parallel, 0.5);
  EXPECT_DOUBLE_EQ(script.diagnosis.efficiency.load_balance, 2.0 / 3);
}

TEST(DeviceFindings, PassOverADeviceThatIsOnlyTouched) {
  DeviceScript script;
  script.kernel("probe", 10, 10, 0);
  script.kernel("k", 3000, 3000, 1);
  EXPECT_THAT(script.findings(), ::testing::IsEmpty());
  EXPECT_EQ(script.diagnosis.efficiency.threads, 1);
}

TEST(DeviceFindings, NameWhatTheHostRanWhileTheDeviceWasIdle) {
  DeviceScript script;
  for (int step = 0; step < 10; ++step) {
    script.kernel("k", 20'000, 0);
    script.compute("hidden", 20);
    script.compute("exposed", 5);
  }
  ASSERT_EQ(script.findings().size(), 1U);
  EXPECT_EQ(script.diagnosis.findings[0].kind, "device_idle");
  EXPECT_EQ(script.diagnosis.findings[0].function, "exposed");
}

}  // namespace
}  // namespace furrow::testing
