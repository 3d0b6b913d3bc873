// The account of a device's time, where the trace has the host's calls too. Times are in us.

#include <gmock/gmock.h>

#include "analysis/diagnose/diagnosis.h"
#include "support/scratch_trace.h"
#include "trace/format/label_text.h"
#include "trace/read/share.h"

namespace furrow::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class HostAndDevice {
 public:
  static constexpr uint64_t kUs = 1000;
  using Briefs = std::vector<std::tuple<std::string_view, std::string, uint64_t>>;
  // Computing, communication only, copies only, and then idle time by cause.
  using Parts = std::array<uint64_t, 7>;

  uint64_t now = 1;

  // These take `us` of the host's time, and return the call's correlation.
  uint64_t call(const std::string& function, uint64_t us) {
    const uint64_t start = std::exchange(now, now + us);
    host_.range(range_named(scratch_.builder, Domain::kCuda, function, "c correlation"), function,
                start * kUs, now * kUs, {++calls_});
    host_.end_ranges_until(now * kUs);
    return calls_;
  }
  uint64_t launch() { return call("cudaLaunchKernel", 5); }

  void inside(Role role, const std::string& text, const std::function<void()>& body,
              Detail detail = Detail::kNone, uint64_t number = 0) {
    const auto& operation =
        scratch_.builder.operation({Domain::kTorch, Shape::kRange, "range", "u n", role, detail});
    host_.begin(operation, text, now * kUs, {number});
    body();
    host_.end(Domain::kTorch, now * kUs);
    host_.flush();
  }

  void kernel(uint64_t correlation, const std::string& name, uint64_t start, uint64_t us,
              uint64_t queue = 1) {
    process_.devices.kernel({{correlation, 0, queue, 0}, name, 0, 0, {}, {}, 0, 0}, start * kUs,
                            (start + us) * kUs, 1);
    end_work(start + us);
  }
  void fetch(uint64_t correlation, uint64_t start, uint64_t us) {
    process_.devices.copy({{correlation, 0, 1, 0}, Transfer::kCopy, 0, kHost, 4}, start * kUs,
                          (start + us) * kUs, 1);
    end_work(start + us);
  }

  // The same however the trace is divided.
  Parts parts(trace::Window window = {}) {
    const uint64_t end = std::max(now, last_) * kUs;
    scratch_.stream.clock({0, 0}, {end, end});
    scratch_.builder.finish({}, end);
    trace::Trace trace(scratch_.folder);
    trace.filter.window = window;
    std::vector<std::pair<Parts, Briefs>> answers;
    for (const uint64_t events : {1U << 20, 23U, 10U, 1U}) {
      trace.events_per_share = events;
      diagnosis = analysis::diagnose(trace, {});
      const analysis::DeviceUse& use = diagnosis.devices.at(0);
      Parts all = {use.computing_ns,      use.exposed_communication_ns, use.copy_ns,
                   use.idle.host_late_ns, use.idle.synchronizing_ns,    use.idle.other_stream_ns,
                   use.idle.rest_ns};
      for (uint64_t& ns : all) ns /= kUs;
      findings.clear();
      for (const auto& finding : diagnosis.findings)
        findings.emplace_back(finding.kind, finding.where, finding.lost_ns / kUs);
      answers.emplace_back(all, findings);
      EXPECT_EQ(answers.back(), answers[0]) << events;
    }
    shares = trace::divide(trace).size();
    return answers[0].first;
  }

  analysis::Diagnosis diagnosis;
  Briefs findings;
  size_t shares = 0;

 private:
  void end_work(uint64_t us) {
    last_ = std::max(last_, us);
    process_.devices.flush();
  }

  ScratchTrace scratch_;
  trace::ProcessBuilder& process_ = scratch_.builder.process(1, {"made-up"}, kUs);
  trace::Track& host_ = process_.thread(1);
  uint64_t calls_ = 0;
  uint64_t last_ = 0;
};

using Parts = HostAndDevice::Parts;
using Briefs = HostAndDevice::Briefs;

std::string tagged(std::string name, std::string_view key, std::string_view value) {
  trace::add_tag(name, key, value);
  return name;
}

// Each step runs a kernel of 1000 us, reads its result in `read`, and works for `host_us`.
void train(HostAndDevice& run, uint64_t host_us, const std::function<void(uint64_t)>& read) {
  const trace::Place place{.function = "log_loss", .file = "train.py", .line = 7};
  for (int step = 0; step < 21; ++step) {
    const uint64_t launch = run.launch();
    const uint64_t end = run.now + 1000;
    run.kernel(launch, "k", run.now, 1000);
    run.inside(Role::kFunction, trace::label_text("", place), [&] {
      run.inside(Role::kOperator, "aten::item", [&] {
        run.inside(Role::kOperator, "aten::_local_scalar_dense", [&] { read(end); });
      });
    });
    run.now += host_us;
  }
}

TEST(DeviceAccount, BlamesTheOperatorThatWaits) {
  HostAndDevice run;
  train(run, 385, [&](uint64_t) { run.call("cudaStreamSynchronize", 1010); });
  run.call("cudaDeviceSynchronize", 500);  // as the profiler stops
  EXPECT_EQ(run.parts(), (Parts{21'000, 0, 0, 0, 8000, 0, 0}));
  EXPECT_GT(run.shares, 5U);
  ASSERT_EQ(run.findings,
            (Briefs{{"host_synchronization", "cudaStreamSynchronize in aten::item", 8000}}));
  EXPECT_EQ(run.diagnosis.findings[0].function, "log_loss");
  EXPECT_THAT(run.diagnosis.findings[0].advice, HasSubstr(".item()"));
}

TEST(DeviceAccount, FindsNothingWhereTheHostRunsAhead) {
  HostAndDevice run;
  for (uint64_t step = 0; step < 21; ++step) {
    run.kernel(run.launch(), "k", 6 + 1002 * step, 1000);
    run.now += 385;
  }
  run.inside(Role::kOperator, "aten::item", [&] { run.call("cudaStreamSynchronize", 14'000); });
  EXPECT_EQ(run.parts(), (Parts{21'000, 0, 0, 0, 0, 0, 40}));
  EXPECT_THAT(run.findings, IsEmpty());
}

TEST(DeviceAccount, BlamesAWaitForNoMoreThanItTook) {
  HostAndDevice run;
  train(run, 2985, [&](uint64_t) { run.call("cudaStreamSynchronize", 1010); });
  EXPECT_EQ(run.parts(), (Parts{21'000, 0, 0, 20 * 1990, 20 * 1010, 0, 0}));
  EXPECT_EQ(run.findings,
            (Briefs{{"device_idle", "before k", 20 * 1990},
                    {"host_synchronization", "cudaStreamSynchronize in aten::item", 20 * 1010}}));
}

TEST(DeviceAccount, BlamesAWaitForTheLeadThatTheHostLost) {
  // After each wait, the host is late by 100 us for each of 31 launches.
  for (const uint64_t wait_us : {2050U, 5000U}) {
    HostAndDevice run;
    for (int step = 0; step < 11; ++step) {
      const uint64_t long_one = run.launch();
      run.kernel(long_one, "long", run.now, wait_us);
      run.inside(Role::kOperator, "aten::to", [&] { run.call("cudaStreamSynchronize", wait_us); });
      for (int kernel = 0; kernel < 30 && step < 10; ++kernel) {
        run.now += 95;
        const uint64_t launch = run.launch();
        run.kernel(launch, "short", run.now, 10);
        run.now += 10;
      }
      run.now += 95;
    }
    const uint64_t lost = 10 * std::min<uint64_t>(wait_us, 3100);
    EXPECT_EQ(run.parts(), (Parts{11 * wait_us + 3000, 0, 0, 31'000 - lost, lost, 0, 0}));
    EXPECT_GT(run.shares, 11U);
    EXPECT_EQ(run.findings.at(0), (Briefs::value_type{"host_synchronization",
                                                      "cudaStreamSynchronize in aten::to", lost}));
    EXPECT_THAT(run.diagnosis.findings[0].evidence.at(0), HasSubstr("10 times"));
  }
}

TEST(DeviceAccount, BlamesACallOnlyForAGapThatItFills) {
  for (const uint64_t call_us : {6000U, 9900U}) {
    HostAndDevice run;
    run.kernel(run.launch(), "k", 6, 10);
    run.inside(Role::kOperator, "aten::conv", [&] {
      run.now += 10'005 - call_us;
      run.call("cudaMalloc", call_us);
    });
    run.kernel(run.launch(), "k", 10'016, 10);
    run.parts();
    EXPECT_EQ(run.findings,
              (Briefs{{"device_idle", call_us == 6000 ? "aten::conv" : "cudaMalloc", 10'000}}));
  }
}

TEST(DeviceAccount, TellsACopyThatBlocksByItsTimes) {
  HostAndDevice blocked;
  train(blocked, 385,
        [&](uint64_t end) { blocked.fetch(blocked.call("cudaMemcpyAsync", 1012), end, 2); });
  EXPECT_EQ(blocked.parts(), (Parts{21'000, 0, 42, 0, 8000, 0, 0}));
  EXPECT_EQ(blocked.findings,
            (Briefs{{"host_synchronization", "cudaMemcpyAsync in aten::item", 8000}}));

  HostAndDevice busy;
  train(busy, 1387, [&](uint64_t end) { busy.fetch(busy.call("cudaMemcpyAsync", 10), end, 2); });
  EXPECT_EQ(busy.parts(), (Parts{21'000, 0, 42, 8000, 0, 0, 0}));
  EXPECT_EQ(busy.findings, (Briefs{{"device_idle", "before k", 8000}}));
}

TEST(DeviceAccount, NamesWhatFollowsAWaitOfTheProgramsOwn) {
  HostAndDevice run;
  for (int step = 0; step < 11; ++step) {
    const uint64_t launch = run.launch();
    run.kernel(launch, "k", run.now, 1000);
    run.call("cudaDeviceSynchronize", 1000);
    run.inside(Role::kAnnotation, "prepare", [&] { run.now += 795; });
  }
  EXPECT_EQ(run.parts(), (Parts{11'000, 0, 0, 0, 8000, 0, 0}));
  ASSERT_EQ(run.findings, (Briefs{{"device_idle", "prepare", 8000}}));
  EXPECT_THAT(run.diagnosis.findings[0].evidence.at(1), HasSubstr("cudaDeviceSynchronize"));
}

TEST(DeviceAccount, CountsOnlyCommunicationThatNoKernelHides) {
  for (const uint64_t hidden : {100U, 600U}) {
    HostAndDevice run;
    uint64_t start = 1000;
    for (int step = 0; step < 20; ++step, start += 1600 - hidden) {
      run.kernel(run.launch(), tagged("sgemm", kOperatorTag, "aten::mm"), start, 1000);
      run.kernel(run.launch(), "ncclDevKernel_AllReduce", start + 1000 - hidden, 600, 2);
    }
    const uint64_t exposed = 20 * (600 - hidden);
    EXPECT_EQ(run.parts(), (Parts{20'000, exposed, 0, 0, 0, 0, 0}));
    const Briefs found{{"exposed_communication", "ncclDevKernel_AllReduce", exposed}};
    EXPECT_EQ(run.findings, exposed == 0 ? Briefs() : found);
    const auto is = [](const char* name, uint64_t us) {
      return ::testing::FieldsAre(name, 20, us * 1000,
                                  ::testing::DoubleEq(static_cast<double>(us) / 32'000));
    };
    EXPECT_THAT(run.diagnosis.kernels_by_kind,
                ElementsAre(is("matrix product", 20'000), is("communication", 12'000)));
    EXPECT_THAT(run.diagnosis.kernels_by_operator,
                ElementsAre(is("aten::mm", 20'000), is("", 12'000)));
  }
}

TEST(DeviceAccount, SeesWorkWaitForAnotherStream) {
  HostAndDevice run;
  run.kernel(run.launch(), "first", 100, 1000);
  run.kernel(run.launch(), "behind it", 1103, 1000);
  run.kernel(run.launch(), "on another", 2110, 1000, 2);
  run.kernel(run.launch(), tagged("told to", kAwaitsTag, "1"), 3130, 1000, 2);
  EXPECT_EQ(run.parts(), (Parts{4000, 0, 0, 0, 0, 27, 3}));
}

TEST(DeviceAccount, HasOneFindingForTheGapsOfManyKernels) {
  HostAndDevice run;
  for (int kernel = 0; kernel < 41; ++kernel) {
    const uint64_t launch = run.launch();
    run.kernel(launch, "k" + std::to_string(kernel), run.now + 1, 4);
    run.now += 50;
  }
  EXPECT_EQ(run.parts(), (Parts{41 * 4, 0, 0, 40 * 50, 0, 0, 40}));
  EXPECT_EQ(run.findings, (Briefs{{"launch_bound", "40 different kernels and copies", 40 * 51}}));
}

TEST(DeviceAccount, AddsUpToAWindowThatEndsInGaps) {
  HostAndDevice run;
  train(run, 385, [&](uint64_t) { run.call("cudaStreamSynchronize", 1010); });
  // From 100 us before the second kernel until 200 us after the twentieth.
  const Parts parts = run.parts({1'306'000, 27'806'000});
  EXPECT_EQ(parts, (Parts{19'000, 0, 0, 100, 18 * 400, 0, 200}));
}

TEST(Steps, AreNotThoseOfACallThatIsSlowOnlyAtFirst) {
  HostAndDevice run;
  run.call("cudaHostRegister", 300'000);
  for (int buffer = 0; buffer < 9; ++buffer) run.call("cudaHostRegister", 1000);
  run.kernel(run.launch(), "k", 400'000, 1000);
  run.parts();
  EXPECT_FALSE(run.diagnosis.step.has_value());
}

TEST(MarkedSteps, KeepTheirNumbersAndEnds) {
  HostAndDevice run;
  for (const uint64_t number : {101U, 102U}) {
    const auto body = [&] {
      for (int layer = 0; layer < 30; ++layer) {
        run.inside(Role::kAnnotation, "layer", [&] {
          const uint64_t launch = run.launch();
          run.kernel(launch, "k", run.now, number);
          run.now += number;
        });
      }
    };
    run.inside(Role::kAnnotation, "ProfilerStep", body, Detail::kStep, number);
    run.now += 50;
  }
  run.parts();
  const analysis::Step& step = run.diagnosis.step.value();
  EXPECT_EQ(step.name, "ProfilerStep");
  using ::testing::_;
  EXPECT_THAT(step.series, ElementsAre(::testing::FieldsAre(101, 1, 1000, 30 * 106'000, _, _),
                                       ::testing::FieldsAre(102, 1, _, 30 * 107'000, _, _)));
}

}  // namespace
}  // namespace furrow::testing
