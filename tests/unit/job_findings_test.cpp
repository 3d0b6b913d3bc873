// MPI jobs with times that are set by hand, so that each figure has one right value.

#include <gmock/gmock.h>

#include <deque>

#include "analysis/diagnosis.h"
#include "collector/described.h"
#include "model/mpi.h"
#include "support/scratch_trace.h"

namespace furrow::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr uint64_t kMs = 1'000'000;

struct Blamed {
  std::string_view kind;
  std::string where;
  std::vector<uint32_t> ranks;
  double lost_ms;

  bool operator==(const Blamed&) const = default;
  friend std::ostream& operator<<(std::ostream& out, const Blamed& brief) {
    return out << brief.kind << ", " << brief.where << ", " << ::testing::PrintToString(brief.ranks)
               << ", " << brief.lost_ms;
  }
};

// Each rank has a clock of its own. Messages take no time, and must be sent before they are
// received.
class JobScript {
 public:
  explicit JobScript(uint32_t size) : size_(size) {
    scratch_.tick_in_nanoseconds();
    launch();
  }

  // Ranks come to MPI_Init one after the other.
  void launch() {
    const uint64_t start_ns = latest() + 1000 * kMs;
    first_ = ranks_.size();
    sequences_.clear();
    collectives_ = 0;
    each([&](uint32_t rank) {
      const auto pid = static_cast<uint32_t>(ranks_.size() + 1);
      ranks_.push_back({{scratch_.stream, {pid, 2 * pid, pid, pid}},
                        {scratch_.stream, {pid, 2 * pid + 1, pid, 1000 + pid}},
                        start_ns + rank * kMs});
      scratch_.stream.process(at(rank).main.origin(), {"job"}, start_ns, {rank, size_});
      call(rank, "MPI_Init", [&] { at(rank).now = start_ns + 500 * kMs; });
    });
  }

  void each(const std::function<void(uint32_t)>& body) const {
    for (uint32_t rank = 0; rank < size_; ++rank) body(rank);
  }

  void push(uint32_t rank, const std::string& name) {
    begin(at(rank).main, operation("roctxRangePushA"), name, at(rank).now, {});
  }
  void pop(uint32_t rank) { at(rank).main.end(stack_of(Domain::kRoctx), at(rank).now); }
  void work(uint32_t rank, const std::string& name, uint64_t ms) {
    if (!name.empty()) push(rank, name);
    at(rank).now += ms * kMs;
    if (!name.empty()) pop(rank);
  }

  // A team of two. `then` runs on the first, after its work.
  void parallel(
      uint32_t rank, uint64_t first_ms, uint64_t second_ms,
      const std::function<void()>& then = [] {}) {
    Process& process = at(rank);
    const uint64_t start_ns = process.now;
    begin(process.main, operation("parallel"), "parallel @ f", start_ns, {++team_, 2});
    begin(process.main, operation("implicit_task"), "task @ f", start_ns, {team_, 0, 2});
    begin(process.worker, operation("implicit_task"), "task @ f", start_ns, {team_, 1, 2});
    process.now += first_ms * kMs;
    then();
    begin(process.main, operation("sync_region_wait"), "wait @ f", process.now, {});
    begin(process.worker, operation("sync_region_wait"), "wait @ f", start_ns + second_ms * kMs,
          {});
    process.now = std::max(process.now, start_ns + second_ms * kMs);
    for (int depth = 0; depth < 3; ++depth)
      process.main.end(stack_of(Domain::kOpenMp), process.now);
    for (int depth = 0; depth < 2; ++depth)
      process.worker.end(stack_of(Domain::kOpenMp), process.now);
  }

  void send(uint32_t from, uint32_t to, uint64_t blocking_ms = 0) {
    call(from, "MPI_Send", [&] {
      sent_[{from, to}].push_back(at(from).now);
      mark(from, mpi::kSend, {100, to, 7, mpi::kWorld, sequences_[{from, from, to}]++});
      at(from).now += blocking_ms * kMs;
    });
  }

  void fail_to_send(uint32_t from, uint32_t to) {
    call(from, "MPI_Send", [&] {
      for (const CallSpec& spec : {mpi::kSend, mpi::kUnsent})
        mark(from, spec, {999, to, 7, mpi::kWorld, sequences_[{from, from, to}]});
    });
  }

  void receive(uint32_t rank, const std::vector<uint32_t>& senders, uint64_t too_early_ms = 0) {
    call(rank, senders.size() == 1 ? "MPI_Recv" : "MPI_Waitall", [&] {
      for (const uint32_t from : senders) {
        at(rank).now = std::max(at(rank).now, sent_[{from, rank}].front() - too_early_ms * kMs);
        sent_[{from, rank}].pop_front();
      }
      for (const uint32_t from : senders)
        mark(rank, mpi::kReceive, {100, from, 7, mpi::kWorld, sequences_[{rank, from, rank}]++});
    });
  }

  void idle_in(uint32_t rank, const std::string& function, uint64_t ms) {
    call(rank, function, [&] { at(rank).now += ms * kMs; });
  }
  void hang_in(uint32_t rank, const std::string& function) { begin_call(rank, function); }

  // With a root, ranks wait for that one alone.
  void collective(const std::string& function, std::optional<uint32_t> root = {}) {
    const uint64_t released_ns = root ? at(*root).now : latest();
    each([&](uint32_t rank) {
      call(rank, function, [&] {
        at(rank).now = std::max(at(rank).now, released_ns);
        mark(rank, mpi::kCollective, {8, 8, 0, mpi::kWorld, collectives_, size_});
      });
    });
    ++collectives_;
  }

  void finalize() {
    const uint64_t end_ns = latest() + 300 * kMs;
    each([&](uint32_t rank) {
      call(rank, "MPI_Finalize", [&] { at(rank).now = end_ns; });
      scratch_.stream.process_end(at(rank).main.origin(), end_ns);
    });
  }

  // They must be the same however the trace is divided, and wherever the halves are kept.
  std::vector<Blamed> findings(const trace::Filter& filter = {}) {
    if (!trace_) {
      for (Process& process : ranks_) process.flush();
      scratch_.stream.end({}, latest());
    }
    trace_.emplace(scratch_.folder);
    trace_->filter = filter;
    diagnosis = analysis::diagnose(*trace_, {});
    trace_->events_per_share = 20;
    const auto divided = analysis::diagnose(*trace_, {.events_per_bin = 10, .most_in_memory = 500});
    EXPECT_EQ(briefly(divided), briefly(diagnosis));
    EXPECT_EQ(divided.efficiency.parallel, diagnosis.efficiency.parallel);
    EXPECT_EQ(divided.job.value().traffic.matched, traffic().matched);
    return briefly(diagnosis);
  }

  [[nodiscard]] const analysis::Traffic& traffic() const { return diagnosis.job.value().traffic; }
  [[nodiscard]] analysis::Efficiency region(std::string_view name) const {
    return *std::ranges::find(diagnosis.regions, name, &analysis::RegionEfficiency::name);
  }
  uint64_t now(uint32_t rank) { return at(rank).now; }

  analysis::Diagnosis diagnosis;

 private:
  struct Process {
    trace::ThreadWriter main;
    trace::ThreadWriter worker;
    uint64_t now;

    void flush() {
      main.flush();
      worker.flush();
    }
  };

  static std::vector<Blamed> briefly(const analysis::Diagnosis& diagnosis) {
    std::vector<Blamed> briefs;
    briefs.reserve(diagnosis.findings.size());
    for (const analysis::Finding& finding : diagnosis.findings) {
      briefs.push_back(
          {finding.kind, finding.where, finding.ranks, static_cast<double>(finding.lost_ns) / kMs});
    }
    return briefs;
  }

  Process& at(uint32_t rank) { return ranks_[first_ + rank]; }
  [[nodiscard]] uint64_t latest() const {
    uint64_t ns = 0;
    for (const Process& process : ranks_) ns = std::max(ns, process.now);
    return ns;
  }

  template <typename Sort>
  trace::ThreadWriter::Name& name_of(const trace::ThreadWriter& writer, const Sort& sort,
                                     const std::string& text) {
    return names_.try_emplace({&writer, text}, sort, text).first->second;
  }
  void begin(trace::ThreadWriter& writer, Operation sort, const std::string& text, uint64_t ns,
             const trace::ThreadWriter::Args& args) {
    writer.begin(name_of(writer, sort, text), ns, args);
  }
  void begin_call(uint32_t rank, const std::string& function) {
    const auto& sort = operations_.known(Domain::kMpi, Shape::kRange, function, "");
    at(rank).main.begin(name_of(at(rank).main, sort, function), at(rank).now, {});
  }
  void call(uint32_t rank, const std::string& function, const std::function<void()>& body) {
    begin_call(rank, function);
    body();
    at(rank).main.end(stack_of(Domain::kMpi), at(rank).now);
    if (++calls_ % 3 == 0) at(rank).flush();
  }
  void mark(uint32_t rank, const CallSpec& spec, const std::array<uint64_t, 6>& args) {
    const auto& sort = operations_.known(Domain::kMpi, Shape::kMark, spec.name, spec.args);
    at(rank).main.mark(name_of(at(rank).main, sort, spec.name), at(rank).now, args.data());
  }

  uint32_t size_;
  ScratchTrace scratch_;
  collector::DescribedOperations operations_;
  std::map<std::pair<const void*, std::string>, trace::ThreadWriter::Name> names_;
  std::deque<Process> ranks_;
  size_t first_ = 0;
  std::map<std::array<uint32_t, 3>, uint64_t> sequences_;  // by rank, sender and receiver
  std::map<std::pair<uint32_t, uint32_t>, std::deque<uint64_t>> sent_;
  uint64_t collectives_ = 0;
  uint64_t team_ = 0;
  uint64_t calls_ = 0;
  std::optional<trace::Trace> trace_;
};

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
  EXPECT_EQ(job.diagnosis.duration_ns, 100 * kMs);
  expect_factors(job.diagnosis.efficiency, 1, 0.9);
  EXPECT_EQ(job.diagnosis.job.value().init_ns, 500 * kMs);
  EXPECT_EQ(job.traffic().collectives, 10);
  EXPECT_EQ(job.diagnosis.step.value().name, "MPI_Allreduce");
}

TEST(JobFindings, NameTheRankAndTheRangeThatACollectiveWaitsFor) {
  JobScript job(4);
  play_imbalance(job);
  ASSERT_THAT(job.findings(), ElementsAre(Blamed{"wait_at_collective", "solve", {2}, 20 * 30}));
  const analysis::Finding& finding = job.diagnosis.findings[0];
  EXPECT_EQ(finding.within, "step");
  EXPECT_EQ(finding.waits_in, "MPI_Allreduce");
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
  EXPECT_THAT(job.findings(), ElementsAre(Blamed{"late_sender", "solve", {1}, 30 * 20 / 2.0}));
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
  EXPECT_THAT(job.findings(), ElementsAre(Blamed{"late_sender", "before MPI_Send", {2}, 100}));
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
  ASSERT_THAT(job.findings(), ElementsAre(Blamed{"late_sender", "write", {3}, 10 * 30}));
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
              ElementsAre(Blamed{"wait_at_collective", "other", {3}, 3 * 400 / 4.0},
                          Blamed{"wait_at_collective", "read", {0}, 2 * 100 / 4.0}));
  EXPECT_EQ(job.diagnosis.findings[0].waits_in, "MPI_Finalize");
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
    EXPECT_EQ(job.findings(), (work_ms == 0 ? std::vector<Blamed>{{"late_sender", "solve", {1}, 20}}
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
                            : std::vector<Blamed>{{"late_receiver", "solve", {1}, 15}}));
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
  EXPECT_THAT(job.findings(), ElementsAre(Blamed{"wait_at_collective", "serial", {1}, 200},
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
  EXPECT_THAT(job.findings(), ElementsAre(Blamed{"late_sender", "parallel @ f", {1}, 200}));
  expect_factors(job.diagnosis.efficiency.levels.value().thread, 1, 1);
}

TEST(JobFindings, KeepTheJobsOfOneScriptApart) {
  JobScript job(4);
  play_imbalance(job);
  job.launch();
  play_imbalance(job);
  EXPECT_THAT(job.findings(), ElementsAre(Blamed{"wait_at_collective", "solve", {2}, 40 * 30}));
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
  EXPECT_THAT(job.diagnosis.caveats, ElementsAre(HasSubstr("Rank 2 of 4 is not")));
  EXPECT_EQ(job.traffic().unmatched(), 40);
  EXPECT_EQ(job.traffic().partial_collectives, 20);
}

TEST(JobGaps, ASliceOfTimeIsJudgedByItself) {
  JobScript job(4);
  trace::Filter filter;
  filter.window = {job.now(0) + 220 * kMs, job.now(0) + 720 * kMs};
  play_imbalance(job);
  EXPECT_THAT(job.findings(filter),
              ElementsAre(Blamed{"wait_at_collective", "solve", {2}, 9 * 30 + 22.5}));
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
