// Teams and jobs with both events and samples that are set by hand.

#include <gmock/gmock.h>

#include "support/job_script.h"
#include "support/team_script.h"

namespace furrow::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using enum trace::ThreadState;

// The kind, the function and the milliseconds lost.
using Named = std::tuple<std::string_view, std::string, uint64_t>;

std::vector<Named> named(const analysis::Diagnosis& diagnosis) {
  std::vector<Named> all;
  all.reserve(diagnosis.findings.size());
  for (const analysis::Finding& each : diagnosis.findings)
    all.emplace_back(each.kind, each.function, (each.lost_ns + kMs / 2) / kMs);
  return all;
}

std::vector<Named> named(JobScript& script) {
  script.finalize();
  script.findings();
  return named(script.diagnosis);
}

// Ten steps of two threads, which both do more in `common` than `extra` adds.
std::vector<Named> team_with(const std::function<void(TeamScript&, size_t step)>& extra) {
  TeamScript script(2);
  for (size_t step = 0; step < 10; ++step) {
    script.parallel("f (a.c:1)", 2, [&] {
      for (const size_t thread : {0U, 1U}) script.spend(thread, 60, kRunning, "common");
      extra(script, step);
    });
  }
  return named(script.diagnose());
}

TEST(Culprits, ALateThreadIsNamedByWhatTheOthersDoNot) {
  for (const bool changes : {false, true}) {
    EXPECT_THAT(team_with([&](TeamScript& script, size_t step) {
                  script.spend(changes ? step % 2 : 1, 40, kRunning, "extra");
                }),
                ElementsAre(Named{"load_imbalance", "extra", 200}));
  }
}

TEST(Culprits, TooFewSamplesNameNothing) {
  TeamScript script(2);
  script.parallel("f (a.c:1)", 2, [&] {
    script.spend(0, 20, kRunning, "common");
    script.spend(1, 23, kRunning, "common");
  });
  EXPECT_THAT(named(script.diagnose()), ElementsAre(Named{"load_imbalance", "", 2}));
}

TEST(Culprits, WaitingForAThreadThatIsHeldUpIsNoImbalance) {
  for (const auto& [state, expected] : {std::pair(kReady, Named{"cpu_contention", "", 400}),
                                        std::pair(kFile, Named{"io_wait", "extra", 400}),
                                        std::pair(kLock, Named{"lock_contention", "extra", 400})}) {
    EXPECT_THAT(team_with([&](TeamScript& script, size_t) { script.spend(1, 40, state, "extra"); }),
                ElementsAre(expected));
  }
}

TEST(Culprits, UnevenWorkIsStillFoundWhereAllThreadsLackCpus) {
  EXPECT_THAT(
      team_with([](TeamScript& script, size_t) {
        script.spend(0, 60, kReady, "common");
        script.spend(1, 40, kRunning, "extra");
        script.spend(1, 100, kReady, "extra");
      }),
      ElementsAre(Named{"cpu_contention", "", 1000}, Named{"load_imbalance", "extra", 200}));
}

TEST(Culprits, AnOpenMpLockIsCountedOnce) {
  TeamScript script(2);
  script.parallel("f (a.c:1)", 2, [&] {
    script.critical(0, "update (a.c:5)", 500 * kMilli);
    script.spend(0, 500, kRunning, "common");
    script.sample(1, 500, kLock, in("update", trace::Layer::kRuntime));
    script.critical(1, "update (a.c:5)", 500 * kMilli);
  });
  EXPECT_THAT(named(script.diagnose()), ElementsAre(Named{"lock_contention", "update", 250}));
}

TEST(Culprits, ASerialSectionIsOnlyWhatTheThreadDoesItself) {
  using List = std::vector<Named>;
  for (const auto& [state, expected] :
       {std::pair(kRunning, List{{"serial_section", "save", 200}}),
        std::pair(kFile, List{{"io_wait", "save", 400}}), std::pair(kChild, List{})}) {
    for (const bool is_annotated : {false, true}) {
      TeamScript script(2);
      const auto save = [&] { script.spend(0, 400, state, "save"); };
      const auto solve = [&] {
        for (const size_t thread : {0U, 1U}) script.spend(thread, 299, kRunning, "solve");
      };
      script.parallel("f (a.c:1)", 2, solve);
      is_annotated ? script.annotate("output", save) : save();
      script.parallel("f (a.c:1)", 2, solve);
      EXPECT_EQ(named(script.diagnose()), expected);
    }
  }
}

// Ten steps of two ranks, which both do more in `common` than `extra` adds.
void play_steps(JobScript& script, const std::function<void(uint32_t step)>& extra) {
  for (uint32_t step = 0; step < 10; ++step) {
    script.each([&](uint32_t rank) { script.spend(rank, 60, kRunning, "common"); });
    extra(step);
    script.spin_in("reduce", [&] { script.collective("MPI_Allreduce"); });
  }
}

TEST(Culprits, ALateRankIsNamedByWhatTheOthersDoNotAndTheWaitByItsCaller) {
  JobScript script(2);
  play_steps(script, [&](uint32_t) { script.spend(1, 40, kRunning, "extra"); });
  ASSERT_THAT(named(script), ElementsAre(Named{"rank_imbalance", "extra", 200}));
  const analysis::Finding& finding = script.diagnosis.findings[0];
  EXPECT_THAT(finding.ranks, ElementsAre(1));
  EXPECT_EQ(finding.where, "extra (a.c:7)");
  EXPECT_THAT(finding.evidence, Contains(HasSubstr("MPI_Allreduce, called from reduce (a.c:7)")));
}

TEST(Culprits, SoIsALateRankThatChanges) {
  JobScript script(2);
  play_steps(script, [&](uint32_t step) { script.spend(step % 2, 40, kRunning, "extra"); });
  EXPECT_THAT(named(script), ElementsAre(Named{"wait_at_collective", "extra", 200}));
}

TEST(Culprits, WaitingForARankThatIsHeldUpIsNoImbalance) {
  for (const auto& [state, expected] : {std::pair(kReady, Named{"cpu_contention", "", 400}),
                                        std::pair(kFile, Named{"io_wait", "extra", 400})}) {
    JobScript script(2);
    play_steps(script, [&](uint32_t) { script.spend(1, 40, state, "extra"); });
    ASSERT_THAT(named(script), ElementsAre(expected));
    EXPECT_THAT(script.diagnosis.findings[0].ranks, ElementsAre(1));
    EXPECT_THAT(script.diagnosis.unjudged, IsEmpty());
  }
}

TEST(Culprits, UnevenWorkIsStillFoundWhereAllRanksLackCpus) {
  JobScript script(2);
  play_steps(script, [&](uint32_t) {
    script.spend(0, 60, kReady, "common");
    script.spend(1, 40, kRunning, "extra");
    script.spend(1, 100, kReady, "extra");
  });
  EXPECT_THAT(named(script), ElementsAre(Named{"cpu_contention", "", 1000},
                                         Named{"rank_imbalance", "extra", 200}));
}

TEST(Culprits, AJobOfOneRankIsJudgedByItsSamples) {
  JobScript script(1);
  play_steps(script, [&](uint32_t) { script.spend(0, 40, kRunning, "extra"); });
  ASSERT_TRUE(named(script).empty());
  EXPECT_EQ(script.diagnosis.verdict.value().title, "No findings");
  EXPECT_THAT(script.diagnosis.verdict.value().reason, HasSubstr("the hottest functions"));
}

TEST(Culprits, RanksThatShareACoreDoNotTakeTurns) {
  JobScript script(2);
  script.each([&](uint32_t rank) { script.bind(rank, "0"); });
  for (uint32_t step = 0; step < 10; ++step) {
    script.spend(step % 2, 50, kRunning, "solve");
    script.spend(1 - step % 2, 50, kReady, "solve");
    script.spend(1 - step % 2, 50, kRunning, "solve");
    script.collective("MPI_Allreduce");
  }
  ASSERT_THAT(named(script), ElementsAre(Named{"cpu_contention", "", 500}));
  EXPECT_THAT(script.diagnosis.findings[0].evidence[0], HasSubstr("Ranks share their CPUs"));
}

}  // namespace
}  // namespace furrow::testing
