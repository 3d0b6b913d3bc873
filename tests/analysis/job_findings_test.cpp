// MPI jobs with times that are set by hand, so that each figure has one right value.

#include <gmock/gmock.h>

#include "support/job_script.h"

namespace furrow::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

void expect_factors(const analysis::Factors& factors, double load_balance, double communication) {
  EXPECT_DOUBLE_EQ(factors.load_balance, load_balance);
  EXPECT_DOUBLE_EQ(factors.communication, communication);
  EXPECT_DOUBLE_EQ(factors.parallel, load_balance * communication);
}

// In each of 20 steps rank 2 takes 50 ms, and the others 10.
void play_imbalance(JobScript& job) {
  for (int step = 0; step < 20; ++step) {
    job.each([&](uint32_t rank) {
      job.push(rank, "step");
      job.work(rank, "solve", rank == 2 ? 50 : 10);
      job.send(rank, (rank + 1) % 4);
    });
    job.collective("MPI_Allreduce");
    job.each([&](uint32_t rank) {
      job.receive(rank, {(rank + 3) % 4});
      job.pop(rank);
    });
  }
  job.finalize();
}

TEST(JobFindings, AreNoneOnEvenWorkHoweverLongMpiTakesToStartAndEnd) {
  JobScript job(4);
  for (int step = 0; step < 10; ++step) {
    job.each([&](uint32_t rank) { job.work(rank, "", 9); });
    job.collective("MPI_Allreduce");
    job.each([&](uint32_t rank) { job.idle_in(rank, "MPI_Wait", 1); });
  }
  job.finalize();
  EXPECT_THAT(job.findings(), IsEmpty());
  EXPECT_THAT(job.diagnosis.caveats, IsEmpty());
  EXPECT_THAT(job.diagnosis.unjudged, ElementsAre(HasSubstr("10.0% of the run")));
  EXPECT_EQ(job.diagnosis.duration_ns, 100 * kMs);
  expect_factors(job.diagnosis.efficiency, 1, 0.9);
  EXPECT_EQ(job.diagnosis.job.value().init_ns, 500 * kMs);
  EXPECT_EQ(job.traffic().collectives, 10);
  EXPECT_EQ(job.diagnosis.step.value().name, "MPI_Allreduce");
}

TEST(JobFindings, NameTheRankAndTheRangeThatACollectiveWaitsFor) {
  JobScript job(4);
  play_imbalance(job);
  ASSERT_THAT(job.findings(), ElementsAre(Blamed{"rank_imbalance", "solve", {2}, 20 * 30}));
  const analysis::Finding& finding = job.diagnosis.findings[0];
  EXPECT_EQ(finding.within, "step");
  EXPECT_EQ(finding.waits_in, "MPI_Allreduce");
  EXPECT_THAT(
      finding.evidence.at(0),
      HasSubstr("Rank 2 has more work: it spends 1.00 s outside MPI, which is 800 ms more"));
  EXPECT_EQ(finding.example.thread->process->rank.number, 2);
  EXPECT_DOUBLE_EQ(finding.share, 0.6);
  for (const auto& efficiency : {job.diagnosis.efficiency, job.region("step"), job.region("solve")})
    expect_factors(efficiency, 0.4, 1);
  EXPECT_EQ(job.traffic().matched, 80);
  EXPECT_EQ(job.traffic().unmatched(), 0);
  EXPECT_EQ(job.traffic().bytes_received, 8000);
  EXPECT_EQ(job.diagnosis.step.value().median_ns, 50 * kMs);
}

TEST(JobFindings, BlameWhatTakesLongerAndNotWhatComesLast) {
  JobScript job(2);
  for (int step = 0; step < 30; ++step) {
    job.each([&](uint32_t rank) {
      job.work(rank, "solve", rank == 1 ? 30 : 10);
      job.work(rank, "pack", 40);
    });
    job.send(1, 0);
    job.receive(0, {1});
  }
  job.finalize();
  EXPECT_THAT(job.findings(), ElementsAre(Blamed{"rank_imbalance", "solve", {1}, 30 * 20 / 2.0}));
}

TEST(JobFindings, BlameTheOrderWhereRanksWithEvenWorkTakeTurns) {
  for (const std::string name : {"solve", ""}) {
    JobScript job(2);
    for (int step = 0; step < 10; ++step) {
      for (const uint32_t rank : {0U, 1U}) {
        job.work(rank, name, 40);
        job.send(rank, 1 - rank);
        job.receive(1 - rank, {rank});
      }
    }
    job.finalize();
    EXPECT_THAT(
        job.findings(),
        ElementsAre(Blamed{"late_sender", name.empty() ? "before MPI_Send" : name, {}, 400}));
  }
}

TEST(JobFindings, BookOnlyTheDifferenceInWorkAsUneven) {
  JobScript job(2);
  for (int step = 0; step < 10; ++step) {
    for (const uint32_t rank : {0U, 1U}) {
      job.work(rank, "solve", rank == 0 ? 60 : 40);
      job.send(rank, 1 - rank);
      job.receive(1 - rank, {rank});
    }
  }
  job.finalize();
  EXPECT_THAT(job.findings(), ElementsAre(Blamed{"late_sender", "solve", {}, 400},
                                          Blamed{"rank_imbalance", "solve", {0}, 100}));
}

TEST(JobFindings, CountACallOnceAndBlameItsLastSender) {
  JobScript job(4);
  for (int step = 0; step < 10; ++step) {
    for (uint32_t rank = 1; rank < 4; ++rank) {
      job.work(rank, "", rank == 2 ? 40 : 39);
      job.send(rank, 0);
    }
    job.receive(0, {1, 2, 3});
    job.collective("MPI_Barrier");
  }
  job.finalize();
  EXPECT_THAT(job.findings(),
              ElementsAre(Blamed{"rank_imbalance", "outside all ranges", {2}, 105}));
}

TEST(JobFindings, FollowAChainOfWaitingToItsStart) {
  JobScript job(4);
  for (int step = 0; step < 10; ++step) {
    job.each([&](uint32_t rank) { job.work(rank, "solve", 10); });
    job.work(3, "write", 40);
    for (uint32_t rank = 3; rank > 0; --rank) {
      job.send(rank, rank - 1);
      job.receive(rank - 1, {rank});
    }
  }
  job.finalize();
  ASSERT_THAT(job.findings(), ElementsAre(Blamed{"rank_imbalance", "write", {3}, 10 * 30}));
  EXPECT_THAT(job.diagnosis.findings[0].evidence, Contains(HasSubstr("itself kept waiting")));
}

TEST(JobFindings, SeeLatenessThatMovesAndThatTotalsHide) {
  JobScript job(4);
  for (uint32_t step = 0; step < 20; ++step) {
    job.each([&](uint32_t rank) { job.work(rank, "solve", rank == step % 4 ? 50 : 10); });
    job.collective("MPI_Barrier");
  }
  job.finalize();
  EXPECT_THAT(job.findings(), ElementsAre(Blamed{"wait_at_collective", "solve", {}, 20 * 30}));
  expect_factors(job.diagnosis.efficiency, 1, 0.4);
}

TEST(JobFindings, HoldABroadcastToItsRootAndTheEndToTheLastRank) {
  JobScript job(4);
  job.work(0, "read", 100);
  job.work(3, "other", 500);
  job.collective("MPI_Bcast", 0);
  job.finalize();
  EXPECT_THAT(job.findings(),
              ElementsAre(Blamed{"rank_imbalance", "other", {3}, 3 * 400 / 4.0},
                          Blamed{"wait_at_collective", "read", {0}, 2 * 100 / 4.0}));
  EXPECT_EQ(job.diagnosis.findings[0].waits_in, "MPI_Finalize");
  EXPECT_THAT(job.diagnosis.findings[1].advice, HasSubstr("Balance the work first"));
}

TEST(JobFindings, CountProbingButNotATestThatWorkFollows) {
  for (const uint64_t work_ms : {0U, 10U}) {
    JobScript job(2);
    job.work(1, "solve", 40);
    job.send(1, 0);
    job.idle_in(0, "MPI_Iprobe", 15);
    job.idle_in(0, "MPI_Iprobe", 15);
    job.work(0, "", work_ms);
    job.receive(0, {1});
    job.finalize();
    EXPECT_EQ(job.findings(),
              (work_ms == 0 ? std::vector<Blamed>{{"rank_imbalance", "solve", {1}, 20}}
                            : std::vector<Blamed>()));
  }
}

TEST(JobFindings, TellALateReceiverFromASlowTransfer) {
  for (const uint64_t late_ms : {0U, 30U}) {
    JobScript job(2);
    job.send(0, 1, 40);
    job.work(1, "solve", late_ms);
    job.receive(1, {0});
    job.work(1, "", 40 - late_ms);
    job.finalize();
    EXPECT_EQ(job.findings(),
              (late_ms == 0 ? std::vector<Blamed>()
                            : std::vector<Blamed>{{"rank_imbalance", "solve", {1}, 15}}));
  }
}

TEST(JobFindings, SeeExtraWorkBehindAWaitForASend) {
  JobScript job(2);
  const uint64_t request = job.begin_send(1, 0);
  job.work(1, "solve", 10);
  job.end_send(1, request, 41);
  job.work(0, "solve", 50);
  job.receive(0, {1});
  job.finalize();
  EXPECT_THAT(job.findings(), ElementsAre(Blamed{"rank_imbalance", "solve", {0}, 20}));
}

TEST(JobFindings, BlameEachRankThatTakesTurnsForItsOwnRange) {
  JobScript job(2);
  for (int step = 0; step < 10; ++step) {
    for (const uint32_t rank : {0U, 1U}) {
      job.work(rank, rank == 0 ? "assemble" : "solve", rank == 0 ? 30 : 10);
      job.send(rank, 1 - rank);
      job.receive(1 - rank, {rank});
    }
  }
  job.finalize();
  EXPECT_THAT(job.findings(), ElementsAre(Blamed{"rank_imbalance", "assemble", {0}, 150},
                                          Blamed{"late_sender", "solve", {1}, 50}));
  EXPECT_THAT(job.diagnosis.findings[0].advice, HasSubstr("take turns"));
}

TEST(JobFindings, AdviseBalancingPhasesWhoseTotalsAreEven) {
  JobScript job(2);
  for (int step = 0; step < 10; ++step) {
    for (const uint32_t late : {0U, 1U}) {
      job.each([&](uint32_t rank) {
        job.work(rank, late == 0 ? "assemble" : "solve", rank == late ? 50 : 10);
        job.send(rank, 1 - rank);
      });
      job.each([&](uint32_t rank) { job.receive(rank, {1 - rank}); });
    }
  }
  job.finalize();
  ASSERT_FALSE(job.findings().empty());
  for (const analysis::Finding& finding : job.diagnosis.findings)
    EXPECT_THAT(finding.advice, HasSubstr("Balance the work in " + finding.where));
}

TEST(JobFindings, DoNotCallSleepBetweenTestsClean) {
  for (const std::string between : {"", "overlapped"}) {
    JobScript job(2);
    job.work(0, "solve", 100);
    for (int poll = 0; poll < 100; ++poll) {
      job.idle_in(1, "MPI_Test", 0);
      job.work(1, between, 1);
    }
    job.finalize();
    EXPECT_THAT(job.findings(), IsEmpty());
    EXPECT_EQ(job.diagnosis.unjudged.size(), between.empty() ? 1 : 0);
  }
}

TEST(JobFindings, SplitEfficiencyAndLossesBetweenRanksAndThreads) {
  JobScript job(2);
  for (int step = 0; step < 10; ++step) {
    job.each([&](uint32_t rank) {
      job.push(rank, "step");
      job.work(rank, "serial", rank == 0 ? 10 : 50);
      job.parallel(rank, 30, 10);
      job.push(rank, "exchange");
    });
    job.collective("MPI_Allreduce");
    job.each([&](uint32_t rank) {
      job.idle_in(rank, "MPI_Wait", 20);
      job.pop(rank);
      job.pop(rank);
    });
  }
  job.finalize();
  EXPECT_THAT(job.findings(), ElementsAre(Blamed{"rank_imbalance", "serial", {1}, 200},
                                          Blamed{"serial_section", "serial", {}, 150},
                                          Blamed{"load_imbalance", "parallel @ f", {}, 100}));
  for (const auto& efficiency : {job.diagnosis.efficiency, job.region("step")}) {
    EXPECT_EQ(efficiency.threads, 4);
    expect_factors(efficiency.levels.value().process, 60.0 / 80, 0.8);
    expect_factors(efficiency.levels.value().thread, (50.0 + 90) / 240, 1);
    EXPECT_DOUBLE_EQ(efficiency.parallel, (50.0 + 90) / 400);
  }
  expect_factors(job.region("parallel @ f").levels.value().thread, 40.0 / 60, 1);
}

TEST(JobFindings, DoNotBlameATeamForMpiInsideIt) {
  JobScript job(2);
  for (int step = 0; step < 10; ++step) {
    job.parallel(1, 50, 50, [&] { job.send(1, 0); });
    job.parallel(0, 10, 10, [&] { job.receive(0, {1}); });
  }
  job.finalize();
  EXPECT_THAT(job.findings(), ElementsAre(Blamed{"rank_imbalance", "parallel @ f", {1}, 200}));
  expect_factors(job.diagnosis.efficiency.levels.value().thread, 1, 1);
}

TEST(JobFindings, KeepTheJobsOfOneScriptApart) {
  JobScript job(4);
  play_imbalance(job);
  job.launch();
  play_imbalance(job);
  EXPECT_THAT(job.findings(), ElementsAre(Blamed{"rank_imbalance", "solve", {2}, 40 * 30}));
  EXPECT_EQ(job.traffic().matched, 160);
  expect_factors(job.diagnosis.efficiency, 0.4, 1);
}

TEST(JobGaps, AMissingRankIsNamedAndNobodyIsBlamedForIt) {
  JobScript job(4);
  play_imbalance(job);
  trace::Filter filter;
  filter.pids = {1, 2, 4};
  EXPECT_THAT(job.findings(filter), IsEmpty());
  EXPECT_THAT(job.diagnosis.job.value().missing_ranks, ElementsAre(2));
  EXPECT_THAT(job.diagnosis.unjudged, ElementsAre(HasSubstr("rank 2 of 4, which the filter")));
  EXPECT_EQ(job.diagnosis.verdict.value().title, "No findings in what could be judged");
  EXPECT_EQ(job.traffic().unmatched(), 40);
  EXPECT_EQ(job.traffic().partial_collectives, 20);
}

TEST(JobGaps, ASliceOfTimeIsJudgedByItself) {
  JobScript job(4);
  trace::Filter filter;
  filter.window = {job.now(0) + 220 * kMs, job.now(0) + 720 * kMs};
  play_imbalance(job);
  EXPECT_THAT(job.findings(filter),
              ElementsAre(Blamed{"rank_imbalance", "solve", {2}, 9 * 30 + 22.5}));
  EXPECT_THAT(job.diagnosis.caveats, ElementsAre(HasSubstr("at the ends of the time")));
  EXPECT_EQ(job.traffic().unmatched(), 6);
  expect_factors(job.diagnosis.efficiency, 0.4, 1);
}

TEST(JobGaps, WaitingForADeadRankIsNoDeadlock) {
  JobScript job(3);
  job.each([&](uint32_t rank) { job.work(rank, "solve", 10); });
  job.hang_in(0, "MPI_Finalize");
  job.hang_in(1, "MPI_Recv");
  job.work(2, "solve", 500);
  job.work(0, "", 5000);  // the others are ended much later
  ASSERT_EQ(job.findings().size(), 1);
  EXPECT_EQ(job.diagnosis.findings[0].kind, "left_waiting");
  EXPECT_THAT(job.diagnosis.findings[0].ranks, ElementsAre(1, 2));
  EXPECT_THAT(job.diagnosis.job.value().unfinished_ranks, ElementsAre(1, 2));
  EXPECT_THAT(job.diagnosis.caveats,
              ElementsAre(HasSubstr("rank 2 ended outside MPI; rank 1 ended in MPI_Recv")));
}

TEST(JobGaps, ARefusedSendIsNoMessageButOneThatNobodyReceivesIs) {
  JobScript job(2);
  job.fail_to_send(0, 1);
  job.fail_to_send(0, 9);
  job.send(0, 1);
  job.send(0, 1);
  job.receive(1, {0});
  job.finalize();
  EXPECT_THAT(job.findings(), IsEmpty());
  EXPECT_EQ(job.traffic().matched, 1);
  EXPECT_EQ(job.traffic().bytes_sent, 200);
  EXPECT_THAT(job.diagnosis.caveats, ElementsAre(HasSubstr("For 1 message between ranks")));
}

TEST(JobGaps, AMessageFromTheFutureIsCountedAndNoFinding) {
  JobScript job(2);
  job.work(1, "solve", 100);
  job.send(1, 0);
  job.receive(0, {1}, 50);
  job.work(0, "solve", 50);
  job.finalize();
  EXPECT_THAT(job.findings(), IsEmpty());
  EXPECT_EQ(job.traffic().out_of_order, 1);
  EXPECT_THAT(job.diagnosis.caveats, ElementsAre(HasSubstr("by up to 50")));
}

}  // namespace
}  // namespace furrow::testing
