// Traces with times that are set by hand, so that each figure has one right value.

#include "analysis/diagnose/diagnosis.h"

#include <gmock/gmock.h>

#include <random>

#include "support/property.h"
#include "support/team_script.h"

namespace furrow::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(Diagnosis, ACallThatWaitsIsNoWork) {
  for (const bool is_in_team : {false, true}) {
    TeamScript script(2);
    const auto body = [&] {
      for (const size_t thread : {0U, 1U}) {
        script.call(thread, Role::kCall, kMilli);
        script.call(thread, Role::kWait, 3 * kMilli);
      }
    };
    is_in_team ? script.parallel("f (a.c:1)", 2, body) : body();
    EXPECT_DOUBLE_EQ(script.diagnose().efficiency.parallel, 0.25) << is_in_team;
  }
}

TEST(Diagnosis, IsQuietOnEvenWork) {
  TeamScript script(4);
  for (int step = 0; step < 10; ++step)
    script.parallel("f (a.c:1)", {kMilli, kMilli, kMilli, kMilli + kMicro});
  const auto diagnosis = script.diagnose();
  EXPECT_THAT(briefly(diagnosis), IsEmpty());
  EXPECT_THAT(diagnosis.caveats, IsEmpty());
  EXPECT_TRUE(diagnosis.verdict.value().is_clean);
  EXPECT_GT(diagnosis.efficiency.parallel, 0.999);
  EXPECT_EQ(diagnosis.overhead.events, 10 * (2 + 4 * 6));
  EXPECT_EQ(diagnosis.overhead.collector_ns, 77);
}

TEST(Diagnosis, NamesTheLateThread) {
  TeamScript script(4);
  for (int step = 0; step < 10; ++step) {
    script.annotate("solve",
                    [&] { script.parallel("f (a.c:1)", {kMilli, kMilli, 5 * kMilli, kMilli}); });
  }
  const auto diagnosis = script.diagnose();
  ASSERT_THAT(briefly(diagnosis),
              ElementsAre(Brief("load_imbalance", "parallel @ f (a.c:1)", 30 * kMilli)));
  const analysis::Finding& finding = diagnosis.findings[0];
  EXPECT_EQ(finding.source, "a.c:1");
  EXPECT_EQ(finding.within, "solve");
  EXPECT_EQ(finding.example.thread->tid, 3);
  EXPECT_THAT(finding.evidence[0], HasSubstr("Thread 2 of 4 is late"));
  for (const analysis::Efficiency& efficiency :
       {diagnosis.efficiency, analysis::Efficiency(diagnosis.regions.at(0))}) {
    EXPECT_DOUBLE_EQ(efficiency.parallel, 0.4);
    EXPECT_DOUBLE_EQ(efficiency.load_balance, 0.4);
    EXPECT_DOUBLE_EQ(efficiency.communication, 1);
  }
}

TEST(Diagnosis, SeesImbalanceThatTotalsHideAndFindsItsBarrier) {
  TeamScript script(2);
  script.parallel("f (a.c:1)", 2, [&] {
    for (size_t step = 0; step < 10; ++step) {
      script.work(step % 2, 3 * kMilli);
      script.work(1 - step % 2, kMilli);
      script.barrier("f (a.c:7)");
    }
  });
  const auto diagnosis = script.diagnose();
  EXPECT_THAT(briefly(diagnosis),
              ElementsAre(Brief("load_imbalance", "barrier wait @ f (a.c:7)", 10 * kMilli)));
  EXPECT_DOUBLE_EQ(diagnosis.efficiency.load_balance, 1);
  EXPECT_DOUBLE_EQ(diagnosis.efficiency.communication, 2.0 / 3);
  EXPECT_EQ(diagnosis.step.value().median_ns, 3 * kMilli);
}

TEST(Diagnosis, FindsEachFormOfSerialTime) {
  TeamScript script(4);
  const std::vector<uint64_t> even(4, kMilli);
  script.parallel("first", even);
  script.work(0, 40 * kMilli);
  script.parallel("second", even);
  script.annotate("step", [&] {
    script.annotate("write",
                    [&] { script.annotate("format", [&] { script.work(0, 32 * kMilli); }); });
    script.work(0, 24 * kMilli);
    script.parallel("half", {32 * kMilli, 32 * kMilli});
    script.parallel("third", 4, [&] {
      script.inside(1, kSingle, "single @ s", [&] { script.work(1, 16 * kMilli); });
    });
  });
  EXPECT_THAT(briefly(script.diagnose()),
              ElementsAre(Brief("serial_section", "before parallel @ second", 30 * kMilli),
                          Brief("serial_section", "write", 24 * kMilli),
                          Brief("serial_section", "step", 18 * kMilli),
                          Brief("serial_section", "parallel @ half", 16 * kMilli),
                          Brief("serial_section", "single @ s", 12 * kMilli)));
}

TEST(Diagnosis, BlamesALockForTheWaitsThatFollowFromIt) {
  TeamScript script(4);
  for (int step = 0; step < 10; ++step) {
    script.parallel("f", 4, [&] {
      for (size_t thread = 0; thread < 4; ++thread)
        script.critical(thread, "g (b.c:2)", 6 * kMilli);
    });
  }
  EXPECT_THAT(briefly(script.diagnose()),
              ElementsAre(Brief("lock_contention", "critical wait @ g (b.c:2)", 180 * kMilli)));
}

TEST(Diagnosis, TellsFineRegionsFromThreadsThatAreSlowToWake) {
  const auto diagnose = [](uint64_t unit) {
    TeamScript script(2);
    for (int step = 0; step < 100; ++step) {
      script.parallel(
          "f", 2,
          [&] {
            script.work(0, 2 * unit);
            script.work(1, 2 * unit);
          },
          unit, 3 * unit);
    }
    return script.diagnose();
  };
  EXPECT_THAT(briefly(diagnose(kMicro)),
              ElementsAre(Brief("fine_grained_regions", "parallel @ f", 400 * kMicro)));
  EXPECT_THAT(briefly(diagnose(50 * kMicro)),
              ElementsAre(Brief("fine_grained_regions", "parallel @ f", 20 * kMilli)));
  const auto coarse = diagnose(kMilli);
  EXPECT_THAT(briefly(coarse), IsEmpty());
  EXPECT_THAT(coarse.caveats, ElementsAre(HasSubstr("slow to start or to wake for 66.7%")));
}

TEST(Diagnosis, BlamesTinyTasksOnTheirHandling) {
  TeamScript script(2);
  script.parallel("f", 2, [&] {
    for (int task = 0; task < 100; ++task)
      script.inside(0, operation("task"), "task @ t", [&] { script.work(0, kMicro); });
  });
  const auto diagnosis = script.diagnose();
  ASSERT_THAT(briefly(diagnosis),
              ElementsAre(Brief("fine_grained_regions", "parallel @ f", 50 * kMicro)));
  EXPECT_THAT(diagnosis.findings[0].evidence.at(1), HasSubstr("50.0% goes to handing out tasks"));
}

TEST(Diagnosis, JudgesOnlyTheChosenTimeAndNames) {
  TeamScript script(2);
  script.parallel("early", {kMilli, 9 * kMilli});
  script.parallel("late", {5 * kMilli, kMilli});
  trace::Filter filter;
  filter.window = {4 * kMilli, 13 * kMilli};
  EXPECT_THAT(briefly(script.diagnose(filter)),
              ElementsAre(Brief("load_imbalance", "parallel @ early", 3 * kMilli),
                          Brief("load_imbalance", "parallel @ late", kMilli)));
  filter = {};
  filter.included = {"*late"};
  filter.threads = {"2"};
  EXPECT_THAT(briefly(script.diagnose(filter)),
              ElementsAre(Brief("load_imbalance", "parallel @ late", 2 * kMilli)));
}

TEST(Diagnosis, NamesSlowStepsAndDrift) {
  TeamScript script(1);
  for (uint64_t step = 1; step <= 5000; ++step) {
    script.annotate("step", [&] {
      for (int part = 0; part < 3; ++part)
        script.annotate("part", [&] { script.work(0, 300 * kMicro); });
      script.work(0, 100 * kMicro + 100 * step + (step == 4321 ? 50 * kMilli : 0));
    });
    if (step % 100 == 0) script.flush();
  }
  for (const uint64_t events_per_share : {1U << 20, 3000U}) {
    const analysis::Step step = script.diagnose({}, events_per_share).step.value();
    EXPECT_EQ(step.name, "step");
    EXPECT_EQ(step.count, 5000);
    ASSERT_EQ(step.outliers.size(), 1);
    EXPECT_EQ(step.outliers[0].index, 4321);
    EXPECT_EQ(step.outliers[0].duration_ns, 51 * kMilli + 432'100);
    EXPECT_NEAR(step.drift.value().change(), 1.45 / 1.05 - 1, 0.02);
    uint64_t count = 0;
    for (const auto& point : step.series) count += point.count;
    EXPECT_EQ(count, 5000);
    EXPECT_LE(step.series.size(), 1024);
  }
}

TEST(Diagnosis, FindsTheStepOfAProgramWithNoAnnotations) {
  TeamScript script(2);
  for (int step = 1; step <= 101; ++step) {
    script.parallel("forces", {4 * kMilli, 4 * kMilli});
    for (int round = 0; round < 2; ++round) script.parallel("solve", {3 * kMilli, 3 * kMilli});
    if (step % 20 == 0) script.parallel("search", {20 * kMilli, 20 * kMilli});
  }
  const analysis::Step step = script.diagnose().step.value();
  EXPECT_EQ(step.name, "parallel @ forces");
  EXPECT_EQ(step.median_ns, 10 * kMilli);
  EXPECT_FALSE(step.drift);
  EXPECT_THAT(step.remarks, ::testing::Contains(HasSubstr("a multiple of 20 steps apart")));
}

TEST(Diagnosis, CountsEveryStepWhicheverThreadRunsItsSingle) {
  TeamScript script(2);
  script.parallel("f", 2, [&] {
    for (size_t step = 0; step < 21; ++step) {
      script.inside(step % 2, kSingle, "single @ s", [&] { script.work(step % 2, 9 * kMilli); });
      script.inside(1 - step % 2, Variants("work")[4], "single skipped @ s",
                    [&] { script.work(1 - step % 2, 9 * kMilli); });
      script.barrier("b");
    }
  });
  const analysis::Step step = script.diagnose().step.value();
  EXPECT_EQ(step.count, 20);
  EXPECT_EQ(step.median_ns, 9 * kMilli);
}

TEST(Diagnosis, TakesNoRecursionForSteps) {
  for (const int calls : {1, 6}) {
    TeamScript script(1);
    const std::function<void(int)> solve = [&](int depth) {
      script.annotate("solve", [&] {
        script.work(0, kMilli);
        script.flush();
        if (depth > 0) script.annotate("split", [&] { solve(depth - 1); });
      });
    };
    for (int call = 0; call < calls; ++call) solve(9);
    for (const uint64_t events_per_share : {1U << 20, 7U}) {
      const auto step = script.diagnose({}, events_per_share).step.value_or(analysis::Step());
      EXPECT_EQ(step.count, calls == 1 ? 0 : calls);
      EXPECT_EQ(step.median_ns, calls == 1 ? 0 : 10 * kMilli);
    }
  }
}

TEST(Diagnosis, SuspectsAMasterBlockUnlessThreadZeroIsLateInALoop) {
  for (const bool is_in_loop : {false, true}) {
    TeamScript script(2);
    script.parallel("f", 2, [&] {
      const auto work = [&] { script.work(0, 9 * kMilli); };
      is_in_loop ? script.inside(0, Variants("work")[1], "loop @ l", work) : work();
    });
    const std::string doubt = script.diagnose().findings.at(0).doubt;
    EXPECT_EQ(doubt.find("`master`") == std::string::npos, is_in_loop);
    EXPECT_THAT(doubt, HasSubstr("lost its core"));
  }
}

TEST(Diagnosis, DoubtsImbalanceWhereThreadsAreSlowToWake) {
  TeamScript script(2);
  script.parallel("f", 2, [&] { script.work(1, 9 * kMilli); }, 4 * kMilli);
  const analysis::Finding finding = script.diagnose().findings.at(0);
  EXPECT_THAT(finding.doubt, HasSubstr("may lack a core"));
  EXPECT_THAT(finding.advice, HasSubstr("First run with no more threads"));
}

TEST(Diagnosis, DoesNotCallOneThreadEfficient) {
  TeamScript script(1);
  script.parallel("f", {kMilli});
  const auto diagnosis = script.diagnose();
  EXPECT_EQ(diagnosis.verdict.value().title, "Nothing could be judged");
  EXPECT_THAT(diagnosis.unjudged, ElementsAre(HasSubstr("OMP_NUM_THREADS")));
}

TEST(Diagnosis, BooksAllLostTimeOnceHoweverTheTraceIsDivided) {
  holds([](uint64_t seed) {
    std::mt19937_64 random(seed);
    TeamScript script(3);
    const auto some = [&] { return kMilli + random() % 100 * 6 * kMilli; };
    for (int step = 0; step < 30; ++step) {
      script.annotate("step", [&] {
        script.parallel("f", 3, [&] {
          for (size_t thread = 0; thread < 3; ++thread) script.work(thread, some());
          script.flush();
        });
        script.work(0, some());
      });
    }
    for (const uint64_t events_per_share : {1U << 20, 1U}) {
      const auto diagnosis = script.diagnose({}, events_per_share);
      double share = 0;
      for (const auto& finding : diagnosis.findings) share += finding.share;
      RC_ASSERT(std::abs(share + diagnosis.efficiency.parallel - 1) < 1e-6);
      RC_ASSERT(diagnosis.regions.at(0).count == 30U);
    }
  });
}

}  // namespace
}  // namespace furrow::testing
