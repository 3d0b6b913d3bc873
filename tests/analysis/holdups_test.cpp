// Programs with no events, whose samples are set by hand. Each fault has a twin that lacks it.

#include <gmock/gmock.h>

#include "analysis/diagnose/diagnosis.h"
#include "support/sampled_activity.h"
#include "support/scratch_trace.h"
#include "trace/read/samples.h"

namespace furrow::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;
using enum trace::ThreadState;

// Each thread has a clock of its own. Thread 100 is the main one of process 100, and 101 another.
class SampleScript {
 public:
  static constexpr uint64_t kMs = 1'000'000;
  // The kind, the function, and the milliseconds that are lost and that threads wait.
  using Found = std::tuple<std::string_view, std::string, uint64_t, uint64_t>;

  MadeUpSamples& process(uint32_t pid, Rank rank = {}) {
    return processes_.try_emplace(pid, scratch_.builder, pid / 100, pid, rank).first->second;
  }
  void spend(uint32_t tid, uint64_t ms, trace::ThreadState state,
             const std::vector<trace::Place>& frames) {
    add_activity(process(tid / 100 * 100), tid, now_[tid], ms, state, frames);
    end_ns_ = std::max(end_ns_, now_[tid] += ms * kMs);
  }
  // For a second, with half of a CPU.
  void share_cpu(uint32_t tid) {
    for (int turn = 0; turn < 100; ++turn) {
      spend(tid, 5, kRunning, in("solve"));
      spend(tid, 5, kReady, in("solve"));
    }
  }

  std::vector<Found> findings(const trace::Filter& filter = {}) {
    if (!trace_) {
      for (auto& [pid, samples] : processes_) samples.write();
      scratch_.stream.clock({0, 0}, {end_ns_, end_ns_});
      scratch_.builder.finish(outcome, end_ns_, cost);
    }
    trace_.emplace(scratch_.folder).filter = filter;
    diagnosis = analysis::diagnose(*trace_, options);
    std::vector<Found> found;
    found.reserve(diagnosis.findings.size());
    for (const analysis::Finding& each : diagnosis.findings)
      found.emplace_back(each.kind, each.function, (each.lost_ns + kMs / 2) / kMs,
                         each.thread_ns / kMs);
    return found;
  }

  trace::Outcome outcome{trace::Outcome::Kind::kExited, 0};
  trace::Cost cost{};
  analysis::DiagnosisOptions options;
  analysis::Diagnosis diagnosis;

 private:
  ScratchTrace scratch_;
  std::map<uint32_t, MadeUpSamples> processes_;
  std::map<uint32_t, uint64_t> now_;
  uint64_t end_ns_ = 0;
  std::optional<trace::Trace> trace_;
};

using Found = SampleScript::Found;

TEST(Holdups, AreNoneInWorkWhoseHottestCodeIsNamed) {
  SampleScript script;
  script.spend(100, 300, kRunning, in("assemble"));
  script.spend(100, 700, kRunning, in("solve"));
  script.spend(101, 1000, kSpinning, in("wait", trace::Layer::kRuntime));
  EXPECT_THAT(script.findings(), IsEmpty());
  const analysis::Hottest hottest = script.diagnosis.hottest.value();
  EXPECT_EQ(hottest.samples, 1000U);
  ASSERT_EQ(hottest.functions.size(), 2U);
  EXPECT_EQ(hottest.functions[0].function, "solve");
  EXPECT_DOUBLE_EQ(hottest.functions[0].share, 0.7);
  EXPECT_EQ(hottest.lines.at(0).source, "a.c:7");
  EXPECT_EQ(script.diagnosis.overhead.samples, 2000U);
  EXPECT_THAT(script.diagnosis.unjudged, ElementsAre(HasSubstr("most of all in wait")));
}

TEST(Holdups, WaitsForAFileAPipeAndASocketAreNamedWithTheirTime) {
  SampleScript script;
  script.spend(100, 310, kFile, in("load"));
  script.spend(100, 390, kRunning, in("solve"));
  script.spend(100, 200, kPipe, in("ask"));
  script.spend(100, 100, kSocket, in("fetch"));
  ASSERT_THAT(script.findings(),
              ElementsAre(Found{"io_wait", "load", 310, 310}, Found{"io_wait", "ask", 200, 200},
                          Found{"io_wait", "fetch", 100, 100}));
  const analysis::Finding& first = script.diagnosis.findings[0];
  EXPECT_EQ(first.where, "load (a.c:7)");
  EXPECT_DOUBLE_EQ(first.share, 0.31);
  EXPECT_EQ(first.example.end_ns - first.example.start_ns, 310 * SampleScript::kMs);
  trace::Filter named;
  named.included = {"ask"};
  EXPECT_THAT(script.findings(named), ElementsAre(Found{"io_wait", "ask", 200, 200}));
  EXPECT_THAT(script.findings(trace::during({0, 100 * SampleScript::kMs})),
              ElementsAre(Found{"io_wait", "load", 100, 100}));
}

TEST(Holdups, AWaitInCodeWithNoNameGoesToItsNamedCaller) {
  SampleScript script;
  for (const uint64_t offset : {0x10U, 0x20U}) {
    script.spend(100, 500, kFile,
                 {{.function = "step", .module = "db.so"},
                  {.function = "commit", .module = "db.so"},
                  {.module = "db.so", .offset = offset},
                  {.function = "fdatasync", .layer = trace::Layer::kSystem},
                  {.function = "syscall", .layer = trace::Layer::kSystem}});
  }
  ASSERT_THAT(script.findings(), ElementsAre(Found{"io_wait", "commit", 1000, 1000}));
  EXPECT_THAT(script.diagnosis.findings[0].evidence[0], HasSubstr("in all, in fdatasync."));
  EXPECT_TRUE(script.diagnosis.findings[0].is_from_samples);
}

TEST(Holdups, NativeCodeWithNoLineCountsForItsPythonCaller) {
  const trace::Place product{"product", "a.py", 4, "a.py", 0, trace::Language::kPython};
  SampleScript script;
  script.spend(100, 700, kRunning, {product, {.module = "a.so", .offset = 1}, {"dgemm_"}});
  script.spend(100, 300, kRunning, {product, {"own", "own.c", 9, "own.so"}});
  script.findings();
  const analysis::Hottest hottest = script.diagnosis.hottest.value();
  EXPECT_EQ(hottest.functions.at(0).function, "product");
  EXPECT_EQ(hottest.lines.at(0).source, "a.py:4");
  EXPECT_DOUBLE_EQ(hottest.lines.at(0).share, 0.7);
  EXPECT_EQ(hottest.lines.at(1).source, "own.c:9");
}

TEST(Holdups, TheBalanceOfPlainProcessesIsNotJudged) {
  for (const bool is_even : {false, true}) {
    SampleScript script;
    script.options.least_share = 0;
    script.spend(100, 600, kRunning, in("solve"));
    script.spend(200, is_even ? 600 : 150, kRunning, in("solve"));
    EXPECT_THAT(script.findings(), IsEmpty());
    ASSERT_THAT(script.diagnosis.unjudged,
                ElementsAre(StartsWith("The balance of work between 2")));
    EXPECT_EQ(script.diagnosis.unjudged[0].find("from 150 ms to 600 ms") == std::string::npos,
              is_even);
    EXPECT_THAT(script.diagnosis.verdict.value().reason, Not(HasSubstr("--threshold")));
    EXPECT_THAT(script.diagnosis.verdict.value().reason, HasSubstr("the hottest functions"));
  }
}

TEST(Holdups, TwoCausesOfTheLackOfACpuAreOneFinding) {
  SampleScript script;
  for (const uint32_t pid : {100U, 200U, 300U}) {
    script.process(pid).cpus[pid] = pid == 300 ? "4" : "3";
    script.share_cpu(pid);
  }
  ASSERT_THAT(script.findings(), ElementsAre(Found{"cpu_contention", "", 500, 1500}));
  EXPECT_THAT(script.diagnosis.findings[0].evidence,
              ElementsAre(StartsWith("For 1.00 s of the waiting: Threads outnumber"),
                          StartsWith("For 500 ms more of the waiting: Other processes"),
                          HasSubstr("1.50 s in all")));
}

TEST(Holdups, ManyCutStacksAreNoted) {
  SampleScript script;
  script.spend(100, 440, kRunning, in("solve"));
  script.spend(100, 300, kRunning, {trace::Place::cut(), {"solve"}});
  script.spend(100, 260, kRunning, {{"main"}, trace::Place::cut(), {"solve"}});
  script.findings();
  EXPECT_THAT(script.diagnosis.caveats, ElementsAre(StartsWith("Only 44.0% of the stacks")));
}

TEST(Holdups, TheSamplersOwnTimeIsNoPartOfWhatSamplesCost) {
  SampleScript script;
  script.cost.collector_ns = 50 * SampleScript::kMs;
  script.spend(100, 1000, kRunning, in("solve"));
  script.findings();
  const analysis::Overhead& overhead = script.diagnosis.overhead;
  EXPECT_EQ(overhead.recording_ns - overhead.launch_ns, 10 * SampleScript::kMs);
  EXPECT_EQ(overhead.collector_ns, 50 * SampleScript::kMs);
}

TEST(Holdups, APipesReaderLosesTimeOnlyWhileItsWriterDoesNotWork) {
  for (const bool is_busy : {false, true}) {
    SampleScript script;
    script.spend(100, 1000, kChild, in("shell"));
    script.spend(200, 1000, is_busy ? kRunning : kSleep, in("write"));
    script.spend(300, 800, kPipe, in("read"));
    script.spend(300, 200, kRunning, in("use"));
    const std::vector<Found> lost{{"io_wait", "read", 800, 800}};
    EXPECT_EQ(script.findings(), is_busy ? std::vector<Found>() : lost);
    trace::Filter reader;
    reader.pids = {300};
    EXPECT_EQ(script.findings(reader), is_busy ? std::vector<Found>() : lost);
  }
}

TEST(Holdups, APipelineThatWaitsForAFileIsPutDownToThat) {
  SampleScript script;
  script.spend(100, 1000, kFile, in("load"));
  script.spend(200, 1000, kPipe, in("read"));
  EXPECT_THAT(script.findings(), ElementsAre(Found{"io_wait", "load", 1000, 1000}));
}

TEST(Holdups, AThreadThatReadsAheadOfTheWorkLosesNothing) {
  SampleScript script;
  script.spend(100, 1000, kRunning, in("solve"));
  script.spend(101, 400, kFile, in("prefetch"));
  script.spend(101, 600, kPeers, in("prefetch"));
  EXPECT_THAT(script.findings(), IsEmpty());
  EXPECT_TRUE(script.diagnosis.verdict.value().is_clean);
}

TEST(Holdups, IdleHelpersAreNoneEvenWhileNothingRuns) {
  SampleScript script;
  script.spend(100, 500, kRunning, in("solve"));
  script.spend(100, 500, kSleep, in("nap"));
  script.spend(101, 1000, kSocket, in("listen"));
  script.spend(102, 1000, kPeers, in("pool"));
  script.spend(200, 1000, kPipe, in("coprocess"));
  EXPECT_THAT(script.findings(), IsEmpty());
  EXPECT_THAT(script.diagnosis.unjudged, ElementsAre(HasSubstr("most of all in nap")));
  EXPECT_FALSE(script.diagnosis.verdict.value().is_clean);
}

TEST(Holdups, AThreadsWaitCountsIfTheMainOneWaitsForIt) {
  for (const bool is_joined : {false, true}) {
    SampleScript script;
    script.spend(100, 1000, is_joined ? kPeers : kSleep, in("join"));
    script.spend(101, 1000, kPipe, in("read"));
    EXPECT_EQ(script.findings().size(), is_joined ? 1U : 0U);
  }
}

TEST(Holdups, ALauncherIsNotJudged) {
  SampleScript script;
  script.spend(100, 1000, kSocket, in("launch"));
  script.process(200, {0, 1});
  script.spend(200, 1000, kSleep, in("nap"));
  EXPECT_THAT(script.findings(), IsEmpty());
}

TEST(Holdups, ALockLosesWhatTheThreadsCouldHaveShared) {
  for (const bool does_holder_work : {false, true}) {
    SampleScript script;
    script.spend(100, 1000, does_holder_work ? kRunning : kSleep, in("hold"));
    script.spend(101, 1000, kLock, in("update"));
    EXPECT_THAT(script.findings(), ElementsAre(Found{"lock_contention", "update",
                                                     does_holder_work ? 500 : 1000, 1000}));
  }
}

TEST(Holdups, TheLackOfACpuHasItsCause) {
  struct Case {
    std::string cpus;
    bool are_ranks;
    uint64_t throttled_ms;
    std::string reason;
  };
  for (const Case& each :
       {Case{"0-1", false, 0, "Other processes take"},
        Case{"3", false, 0, "up to 2 want to run at once, and are allowed 1 CPU"},
        Case{"3", true, 0, "2 ranks are bound to the same CPU"},
        Case{"0-1", false, 900, "its quota is 1 CPUs"}}) {
    SampleScript script;
    for (const uint32_t pid : {100U, 200U}) {
      MadeUpSamples& process = script.process(pid, each.are_ranks ? Rank{pid / 200, 2} : Rank{});
      process.cpus[pid] = each.cpus;
      process.sampling.quota_millicpus = 1000;
      process.sampling.throttled_ns = each.throttled_ms * SampleScript::kMs;
      script.share_cpu(pid);
    }
    ASSERT_THAT(script.findings(), ElementsAre(Found{"cpu_contention", "", 500, 1000}));
    EXPECT_THAT(script.diagnosis.findings[0].evidence[0], HasSubstr(each.reason));
  }
}

TEST(Holdups, AThreadThatWouldOnlySpinLacksNoCpuWhileAnotherWorks) {
  SampleScript script;
  script.spend(100, 1000, kRunning, in("solve"));
  script.spend(101, 100, kSpinning, in("wait"));
  script.spend(101, 900, kReady, in("wait"));
  EXPECT_THAT(script.findings(), IsEmpty());
}

TEST(Holdups, ARunThatIsTooShortIsNotJudged) {
  SampleScript script;
  script.spend(100, 20, kFile, in("load"));
  EXPECT_THAT(script.findings(), IsEmpty());
  EXPECT_EQ(script.diagnosis.verdict.value().title, "Nothing could be judged");
}

TEST(Holdups, ThreadsThatAreAllBlockedWhenKilledAreADeadlock) {
  for (const trace::ThreadState main : {kPeers, kSleep}) {
    SampleScript script;
    script.outcome = {trace::Outcome::Kind::kSignalled, 9};
    script.spend(100, 3000, main, in("join"));
    for (const uint32_t tid : {101U, 102U}) {
      script.spend(tid, 1000, kRunning, in("solve"));
      script.spend(tid, 2000, kLock, in(tid == 101 ? "forward" : "backward"));
    }
    const std::vector<Found> found = script.findings();
    if (main == kSleep) {  // it may yet release them
      EXPECT_EQ(std::get<0>(found.at(0)), "lock_contention");
      continue;
    }
    ASSERT_THAT(found, ElementsAre(Found{"deadlock", "forward", 2333, 7000}));
    const auto& stacks = script.diagnosis.findings[0].stacks;
    ASSERT_EQ(stacks.size(), 3U);
    EXPECT_EQ(stacks[1].who, "thread 102");
    EXPECT_EQ(stacks[1].frames.at(1).function, "backward");
  }
}

}  // namespace
}  // namespace furrow::testing
