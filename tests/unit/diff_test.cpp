// Compares made-up runs, whose changes and whose seeded noise are known.

#include "analysis/diff/diff.h"

#include <gmock/gmock.h>

#include <functional>
#include <random>

#include "analysis/diff/names.h"
#include "support/scratch_trace.h"
#include "trace/thread_writer.h"

namespace furrow::testing::diffs {
namespace {

using namespace analysis::diff;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr double kMs = 1e6;
constexpr Operation kPush = operation("roctxRangePushA");

// A program with one thread, which writes its own trace.
class Script {
 public:
  explicit Script(uint64_t seed) : random(seed) { scratch_.stream.run({"made-up"}, "here", 0, 0); }

  void pass(double ns) { now_ += static_cast<uint64_t>(std::llround(ns)); }

  void around(const std::string& name, const std::function<void()>& body, Operation kind = kPush) {
    writer_.begin(names_.try_emplace(name, kind, name).first->second, now_, {});
    body();
    writer_.end(stack_of(spec_of(kind).domain), now_);
    if (++ranges_ % 500 == 0) writer_.flush();
  }

  void call(const std::string& name, double ns, int times = 1, Operation kind = kPush) {
    for (int time = 0; time < times; ++time) around(name, [&] { pass(ns); }, kind);
  }

  double uniform() { return static_cast<double>(random() >> 11) * 0x1p-53; }
  [[nodiscard]] trace::StreamWriter& stream() { return scratch_.stream; }

  Profile finish(uint64_t events_per_share = 1 << 20) {
    writer_.flush();
    scratch_.stream.clock({0, 0}, {now_ + 1, now_ + 1});
    if (outcome) scratch_.stream.end(*outcome, now_);
    scratch_.stream.flush();
    trace::Trace trace(scratch_.folder);
    trace.events_per_share = events_per_share;
    return profile_of(trace);
  }

  std::mt19937_64 random;
  std::optional<trace::Outcome> outcome = trace::Outcome{trace::Outcome::Kind::kExited, 0};

 private:
  ScratchTrace scratch_;
  trace::ThreadWriter writer_{scratch_.stream, {1, 1, 1, 1}};
  std::map<std::string, trace::ThreadWriter::Name> names_;
  uint64_t now_ = 0;
  uint64_t ranges_ = 0;
};

// Runs the program twice, and tells it the second time that it is the run after.
Comparison compared(const std::function<void(Script&, bool)>& program, uint64_t seed = 0) {
  Script before(2 * seed);
  Script after(2 * seed + 1);
  program(before, false);
  program(after, true);
  return compare(before.finish(), after.finish());
}

bool passes(const Comparison& comparison, double percent = 5) {
  return apply_gate(comparison, percent).passed;
}

// The ranges with a verdict, in order: + for added, - for removed, > for slower and < for faster.
std::vector<std::string> changes(const Comparison& comparison) {
  std::vector<std::string> found;
  for (const RangeChange& range : comparison.ranges) {
    if (range.verdict != Verdict::kSame)
      found.push_back(" ><+-"[static_cast<size_t>(range.verdict)] + range.entry().name);
  }
  return found;
}

void take_steps(Script& run, int steps, double solve_ms, int solves = 1) {
  for (int step = 0; step < steps; ++step) {
    run.around("step", [&] {
      run.call("solve", solve_ms * kMs, solves);
      run.call("update", 1 * kMs);
      run.pass(1000);
    });
  }
}

TEST(Diff, BlamesTheRangeBeforeItsParent) {
  const Comparison result =
      compared([](Script& run, bool after) { take_steps(run, 100, after ? 3.3 : 3); });
  ASSERT_THAT(changes(result), ElementsAre(">solve", ">step"));
  EXPECT_EQ(result.ranges[0].cause, Cause::kCall);
  EXPECT_NEAR(result.ranges[0].self.ns(), 30 * kMs, 1);
  EXPECT_EQ(result.ranges[1].cause, Cause::kChildren);
  EXPECT_NEAR(result.ranges[1].total.ns(), 30 * kMs, 1);
  EXPECT_NEAR(result.run.percent(), 7.5, 0.01);
  EXPECT_FALSE(passes(result, 9.9));
  EXPECT_TRUE(passes(result, 10.1));
}

TEST(Diff, TellsMoreCallsFromSlowerCalls) {
  const Comparison more =
      compared([](Script& run, bool after) { take_steps(run, 50, 2, after ? 3 : 2); });
  EXPECT_EQ(more.ranges[0].cause, Cause::kCount);
  EXPECT_NEAR(more.ranges[0].self.by_count_ns, 100 * kMs, 1);
  EXPECT_NEAR(more.ranges[0].self.by_call_ns, 0, 1);

  const Comparison both =
      compared([](Script& run, bool after) { take_steps(run, 50, after ? 3 : 2, after ? 3 : 2); });
  EXPECT_EQ(both.ranges[0].cause, Cause::kBoth);
  EXPECT_NEAR(both.ranges[0].self.by_call_ns, 150 * kMs, 1);

  const Comparison split =
      compared([](Script& run, bool after) { take_steps(run, 50, after ? 1 : 2, after ? 2 : 1); });
  EXPECT_THAT(changes(split), IsEmpty());
}

TEST(Diff, LetsAFasterRunPass) {
  const Comparison result =
      compared([](Script& run, bool after) { take_steps(run, 20, after ? 1 : 3); });
  EXPECT_THAT(changes(result), ElementsAre("<solve", "<step"));
  EXPECT_EQ(result.verdict, Verdict::kFaster);
  EXPECT_TRUE(passes(result, 0));
}

TEST(Diff, CountsNewWorkButNotNewNamesForOldWork) {
  const auto with = [](const std::function<void(Script&, bool)>& extra) {
    return compared([&](Script& run, bool after) {
      take_steps(run, 25, 3);
      extra(run, after);
    });
  };
  const Comparison added =
      with([](Script& run, bool after) { run.call("log", 1 * kMs, after ? 10 : 0); });
  EXPECT_THAT(changes(added), ElementsAre("+log"));
  EXPECT_NEAR(added.run.percent(), 10, 0.01);
  EXPECT_FALSE(passes(added));

  const Comparison renamed =
      with([](Script& run, bool after) { run.call(after ? "save" : "write", 2 * kMs, 10); });
  EXPECT_THAT(changes(renamed), ElementsAre("+save", "-write"));
  EXPECT_TRUE(passes(renamed));

  EXPECT_TRUE(passes(with(
      [](Script& run, bool after) { after ? run.call("log", 2 * kMs, 10) : run.pass(20 * kMs); })));
  EXPECT_TRUE(passes(with([](Script& run, bool after) {  // and the reverse, inside a parent
    for (int turn = 0; turn < 10; ++turn) {
      run.around("outer", [&] { after ? run.pass(2 * kMs) : run.call("inner", 2 * kMs); });
    }
  })));
}

// Jitter, a speed that wanders, a slow spell, the scheduler's turns, and rare long stalls.
class BusyMachine {
 public:
  explicit BusyMachine(Script& run)
      : run_(run),
        speed_(1 + 0.015 * run.uniform()),
        load_(0.3 * run.uniform()),
        spell_(static_cast<int>(run.uniform() * 600)) {}

  double stretch(double ns) {
    drift_ = 0.95 * drift_ + 0.004 * (run_.uniform() - 0.5);
    --spell_;
    const bool in_spell = spell_ < 0 && spell_ > -150;
    const double turn = run_.uniform() < load_ * ns / (2 * kMs) ? 4 * kMs : 0;
    const double stall = run_.uniform() < 0.002 ? 200 * kMs * run_.uniform() : 0;
    return ns * (speed_ + drift_ + 0.02 * run_.uniform()) * (in_spell ? 1.6 : 1) + turn + stall;
  }

 private:
  Script& run_;
  double speed_;
  double load_;
  int spell_;
  double drift_ = 0;
};

Comparison on_a_busy_machine(uint64_t seed, double big_factor, double small_factor) {
  return compared(
      [&](Script& run, bool after) {
        BusyMachine machine(run);
        run.call("start", machine.stretch(20 * kMs));
        for (int step = 0; step < 200; ++step) {
          run.around("step", [&] {
            run.call("big", machine.stretch(2 * kMs * (after ? big_factor : 1)));
            run.call("small", machine.stretch(0.5 * kMs * (after ? small_factor : 1)));
            run.call("tiny", machine.stretch(1000 * (after ? 3 : 1)));
          });
        }
      },
      seed);
}

TEST(Diff, TellsChangeFromNoise) {
  for (uint64_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    EXPECT_TRUE(passes(on_a_busy_machine(seed, 1, 1)));
    const Comparison all = on_a_busy_machine(seed, 1.1, 1.1);
    EXPECT_FALSE(passes(all));
    EXPECT_EQ(all.ranges[0].entry().name, "big");
    const Comparison one = on_a_busy_machine(seed, 1, 1.1);
    EXPECT_FALSE(passes(one));
    EXPECT_EQ(one.ranges[0].entry().name, "small");
    EXPECT_NEAR(one.ranges[0].self.percent(), 10, 3);
  }
}

TEST(Diff, SeesThroughATrendAndThroughCallsThatDoNothing) {
  const Comparison result = compared([](Script& run, bool after) {
    for (int step = 1; step <= 200; ++step) {
      run.call("growing", step * 20'000 * (after ? 1.1 : 1));
      run.call("lazy", step % 5 == 0 ? 4 * kMs * (after ? 1.1 : 1) : 100);
    }
  });
  ASSERT_THAT(changes(result), ElementsAre(">growing", ">lazy"));
  EXPECT_NEAR(result.ranges[0].self.ns(), 40.2 * kMs, 0.1 * kMs);
  EXPECT_NEAR(result.ranges[1].self.ns(), 16 * kMs, 0.1 * kMs);
}

TEST(Diff, CatchesATailButNotAStall) {
  const auto with_slow_calls = [](int every, double ms) {
    return compared([=](Script& run, bool after) {
      for (int call = 1; call <= 3000; ++call)
        run.call("lookup", (after && call % every == 0 ? ms : 0.1) * kMs);
    });
  };
  const Comparison tail = with_slow_calls(25, 2.6);
  EXPECT_EQ(tail.ranges[0].cause, Cause::kTail);
  EXPECT_NEAR(tail.ranges[0].self.ns(), 300 * kMs, 1);
  EXPECT_FALSE(passes(tail));
  EXPECT_TRUE(passes(with_slow_calls(2000, 300)));
  EXPECT_FALSE(passes(with_slow_calls(2000, 5000)));
}

TEST(Diff, JudgesWhatHappensOnceOnlyIfItChangesMuch) {
  const auto starting_in = [](double ms, bool in_range) {
    return compared([=](Script& run, bool after) {
      const double ns = (after ? ms : 200) * kMs;
      in_range ? run.call("start", ns) : run.pass(ns);
      take_steps(run, 20, 1);
    });
  };
  for (const bool in_range : {true, false}) {
    EXPECT_TRUE(passes(starting_in(250, in_range)));
    EXPECT_FALSE(passes(starting_in(400, in_range)));
  }
  EXPECT_NEAR(apply_gate(starting_in(250, true), 5).noise_percent, 52.5, 0.01);
}

TEST(Diff, AddsUpRangesThatAreEachTooSmallToMatter) {
  const Comparison result = compared([](Script& run, bool after) {
    for (char letter = 'A'; letter <= 'z'; ++letter)
      run.call({letter}, after ? 1.1 * kMs : kMs, 10);
  });
  EXPECT_THAT(changes(result), IsEmpty());
  EXPECT_NEAR(result.run.percent(), 10, 0.01);
  EXPECT_FALSE(passes(result));
}

TEST(Diff, TakesAWaitForAnEffect) {
  const auto with_work = [](double solve_ms) {
    return compared([=](Script& run, bool after) {
      run.call("solve", (after ? solve_ms : 3) * kMs, 100);
      run.call("barrier wait", (after ? 1.1 : 0.1) * kMs, 100, operation("sync_region_wait"));
    });
  };
  EXPECT_THAT(changes(with_work(3)), IsEmpty());
  EXPECT_TRUE(passes(with_work(3)));
  EXPECT_THAT(changes(with_work(3.3)), ElementsAre(">solve", ">barrier wait"));
  EXPECT_TRUE(passes(with_work(3.3), 15));
}

TEST(Diff, TakesLongerWaitsEverywhereForABusyMachine) {
  const auto with_slow_regions = [](int slow) {
    return compared([=](Script& run, bool after) {
      for (int step = 0; step < 50; ++step) {
        for (int region = 0; region < 4; ++region) {
          const std::string name = std::to_string(region);
          run.around("region " + name, [&] {
            run.call("work " + name, 2 * kMs);
            run.call("wait " + name, (after && region < slow ? 3 : 0.1) * kMs, 1,
                     operation("sync_region_wait"));
          });
        }
      }
    });
  };
  EXPECT_FALSE(passes(with_slow_regions(1)));
  const Comparison everywhere = with_slow_regions(4);
  EXPECT_TRUE(passes(everywhere));
  ASSERT_EQ(everywhere.warnings.size(), 1U);
  EXPECT_EQ(everywhere.warnings[0].key, "unsteady");
}

TEST(Diff, FindsStems) {
  for (const auto& [name, stem] : std::map<std::string, std::string>{
           {"step 12 of 3.5", "step # of #.#"},
           {"buffer 0x7f3a", "buffer #"},
           {"job 9fe0c2ab17 added", "job # added"},
           {"facade", "facade"},
           {"parallel @ f2 (a.c:42)", "parallel @ f2 (a.c:#)"},
           {"parallel @ A::f (libm3.so+0x1a2b)", "parallel @ A::f (libm3.so+0x#)"},
           {"parallel @ a.so+0x1a2b", "parallel @ a.so+0x#"}}) {
    EXPECT_EQ(stem_of(name).text, stem);
  }
}

// A team of four that shares 40 ms of work in each of 20 steps.
Profile team_profile(uint64_t longest_ms) {
  constexpr uint64_t kMilli = 1'000'000;
  ScratchTrace scratch;
  scratch.stream.run({"made-up"}, "here", 0, 0);
  const uint64_t step_ns = longest_ms * kMilli;
  for (uint32_t tid = 1; tid <= 4; ++tid) {
    trace::ThreadWriter::Name team(operation("implicit_task"), "team");
    trace::ThreadWriter::Name loop(operation("work"), "loop");
    trace::ThreadWriter::Name wait(operation("sync_region_wait"), "wait");
    trace::ThreadWriter writer(scratch.stream, {1, tid, 1, tid});
    const uint64_t work_ns = tid == 2 ? step_ns : (40 * kMilli - step_ns) / 3;
    for (uint64_t now = 0; now < 20 * step_ns; now += step_ns) {
      writer.begin(team, now, {});
      writer.begin(loop, now, {});
      writer.end(stack_of(Domain::kOpenMp), now + work_ns);
      writer.begin(wait, now + work_ns, {});
      writer.end(stack_of(Domain::kOpenMp), now + step_ns);
      writer.end(stack_of(Domain::kOpenMp), now + step_ns);
    }
    writer.flush();
  }
  scratch.stream.clock({0, 0}, {20 * step_ns + 1, 20 * step_ns + 1});
  scratch.stream.end({}, 20 * step_ns);
  scratch.stream.flush();
  trace::Trace trace(scratch.folder);
  return profile_of(trace);
}

TEST(Diff, SeesTheSameWorkSharedLessEvenly) {
  const Comparison worse = compare(team_profile(10), team_profile(16));
  EXPECT_EQ(worse.verdict, Verdict::kSlower);
  EXPECT_NEAR(worse.run.percent(), 60, 0.1);
  EXPECT_THAT(changes(worse), ::testing::UnorderedElementsAre(">team", ">wait"));
  EXPECT_FALSE(passes(worse));

  const Comparison mended = compare(team_profile(16), team_profile(10));
  EXPECT_EQ(mended.verdict, Verdict::kFaster);
  EXPECT_NEAR(mended.run.ns(), -120 * kMs, 0.1 * kMs);
  EXPECT_TRUE(passes(mended));
}

TEST(Diff, FollowsRegionsThatMoved) {
  const auto with_lines = [](std::vector<int> old_lines, std::vector<int> new_lines) {
    return changes(compared([&](Script& run, bool after) {
      double ns = 0;
      for (const int line : after ? new_lines : old_lines) {
        run.call("parallel @ f (a.c:" + std::to_string(line) + ")", ns += kMs, 10,
                 operation("parallel"));
      }
    }));
  };
  EXPECT_THAT(with_lines({9}, {12}), IsEmpty());
  EXPECT_THAT(with_lines({90, 95}, {95, 103}), IsEmpty());
  EXPECT_THAT(
      with_lines({9}, {12, 20}),
      ElementsAre("+parallel @ f (a.c:20)", "+parallel @ f (a.c:12)", "-parallel @ f (a.c:9)"));
}

TEST(Diff, PoolsRunningNumbersAndNoOthers) {
  for (const int frames : {20, 3000}) {
    const Comparison result = compared([=](Script& run, bool after) {
      for (int frame = 0; frame < frames; ++frame) {
        run.call("frame " + std::to_string(after ? frame + 7 : frame), after ? 2 * kMs : kMs);
      }
      for (int layer = 0; layer < 12; ++layer)
        run.call("layer " + std::to_string(layer), (after && layer == 5 ? 6 : 1) * kMs, 10);
    });
    EXPECT_THAT(changes(result), ::testing::UnorderedElementsAre(">frame #", ">layer 5"));
    const auto pooled = std::ranges::find_if(
        result.ranges, [](const RangeChange& range) { return range.entry().is_pooled; });
    EXPECT_EQ(pooled->after->calls.count(), frames);
    EXPECT_LT(result.after.entries.size(), kMostNamesOfStem + 20);
  }
}

TEST(Diff, ReadsTheSameInShares) {
  const auto read = [](uint64_t events_per_share) {
    Script run(1);
    run.around("all", [&] {
      for (int step = 0; step < 3000; ++step) {
        run.around("step", [&] {
          run.pass(1000 * run.uniform());
          run.call("leaf", 1000 * run.uniform(), 2);
        });
      }
    });
    std::map<std::string, std::vector<double>> figures;
    for (const Entry& entry : run.finish(events_per_share).entries) {
      EXPECT_EQ(entry.calls.sample().size(), std::min(entry.calls.count(), Calls::kSampleSize));
      std::vector<double>& row = figures[entry.name];
      for (const uint64_t sum :
           {entry.calls.count(), entry.calls.self().ns, entry.calls.total().ns}) {
        row.push_back(static_cast<double>(sum));
      }
      for (const Calls::Call& call : entry.calls.sample())
        row.insert(row.end(), {call.self_ns, call.total_ns});
    }
    return figures;
  };
  EXPECT_EQ(read(1500), read(1 << 20));
}

TEST(Diff, NoGatePassesOnUnfitTraces) {
  using Kind = trace::Outcome::Kind;
  const std::map<std::string, std::function<void(Script&)>> faults = {
      {"incomplete", [](Script& run) { run.outcome.reset(); }},
      {"dropped", [](Script& run) { run.stream().notice(Notice::kRingFull, 3); }},
      {"killed", [](Script& run) { run.outcome = {Kind::kSignalled, 9}; }},
      {"exit_status", [](Script& run) { run.outcome = {Kind::kExited, 1}; }},
  };
  for (const auto& fault : faults) {
    for (const bool side : {false, true}) {
      const Comparison result = compared([&](Script& run, bool after) {
        take_steps(run, 10, 1);
        if (after == side) fault.second(run);
      });
      ASSERT_EQ(result.warnings.size(), 1U);
      EXPECT_EQ(result.warnings[0].key, fault.first);
      EXPECT_EQ(result.is_complete(), fault.first == "killed" || fault.first == "exit_status");
      EXPECT_FALSE(passes(result, 1000));
    }
  }
  EXPECT_FALSE(
      passes(compared([](Script& run, bool after) { take_steps(run, after ? 0 : 10, 1); })));
  EXPECT_FALSE(passes(
      compared([](Script& run, bool after) { run.call(after ? "this" : "that", kMs, 10); })));
}

}  // namespace
}  // namespace furrow::testing::diffs
