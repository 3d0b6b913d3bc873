// The recorder and the collector in one process, so that ThreadSanitizer sees both.

#include <gtest/gtest.h>
#include <rocprofiler-sdk-roctx/roctx.h>

#include <thread>

#include "analysis/summary/summary.h"
#include "record/collector/calibration.h"
#include "record/collector/collector.h"
#include "support/scratch_trace.h"

namespace furrow::testing {
namespace {

constexpr uint64_t kWaves = 4;
constexpr uint64_t kThreads = 4;
constexpr uint64_t kSteps = 3000;

// Before the recorder's own constructor looks for a session.
[[gnu::init_priority(101)]] struct Session : collector::SessionFolder {
  Session() : SessionFolder({.ring_bytes = ring::kSmallestRingBytes}) {
    setenv(ring::kSessionVariable, path().c_str(), 1);
  }
} kSession;

void work(std::atomic<roctx_range_id_t>& baton) {
  roctx_thread_id_t self = 0;
  roctxGetThreadId(&self);
  for (uint64_t step = 0; step < kSteps; ++step) {
    roctxRangePushA("outer");
    if (step % 100 == 0) {
      roctxProfilerPause(self);
      roctxMarkA("paused");
      roctxProfilerResume(self);
    }
    roctxRangeStop(baton.exchange(roctxRangeStartA("baton")));
    roctxRangePop();
  }
}

TEST(Recorder, CountsExactlyWhileThreadsComeAndGo) {
  ScratchTrace scratch;
  const auto clock = ring::ClockKind::kCounter;
  collector::Collector collector(kSession, clock, collector::calibrate(clock), scratch.stream);
  {
    const std::jthread collecting([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) collector.work();
    });
    std::atomic<roctx_range_id_t> baton = roctxRangeStartA("baton");
    for (uint64_t wave = 0; wave < kWaves; ++wave) {
      std::array<std::jthread, kThreads> threads;
      for (std::jthread& thread : threads) thread = std::jthread(work, std::ref(baton));
    }
    roctxRangeStop(baton);
  }
  collector.finish({});

  trace::Trace trace(scratch.folder);
  const analysis::Summary summary = analysis::summarize(trace, {});
  std::map<std::string, uint64_t> counts;
  for (const analysis::Row* row : summary.groups.at(0).ranges.rows) {
    counts[row->name->text] = row->durations.count();
  }
  EXPECT_EQ(counts["outer"], kWaves * kThreads * kSteps);
  EXPECT_EQ(counts["baton"], kWaves * kThreads * kSteps + 1);
  EXPECT_EQ(summary.mark_count + summary.unfinished_count, 0U);
  EXPECT_EQ(trace.threads.size(), kWaves * kThreads + 1);
  ASSERT_EQ(trace.notices.size(), 1U);
  EXPECT_EQ(trace.notices[0].key, "paused");
  EXPECT_EQ(trace.notices[0].count, kWaves * kThreads * kSteps / 100);
}

}  // namespace
}  // namespace furrow::testing
