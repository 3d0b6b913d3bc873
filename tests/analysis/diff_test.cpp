// Compares made-up runs, whose changes and whose seeded noise are known.

#include "analysis/diff/diff.h"

#include <gmock/gmock.h>

#include "analysis/diff/names.h"
#include "analysis/diff/repeats.h"
#include "support/timed_run.h"

namespace furrow::testing::diffs {
namespace {

using namespace analysis::diff;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

using Program = std::function<void(Script&, bool)>;

// Runs the program so often for each side, and tells it whether it is a run after.
Comparison compared(const Program& program, const Options& options = {},
                    std::array<int, 2> runs = {1, 1}) {
  std::array<Profile, 2> sides;
  uint64_t seed = 0;
  for (size_t side = 0; side < sides.size(); ++side) {
    for (int left = runs[side]; left > 0; --left) {
      Script run(seed++);
      program(run, side == 1);
      add_repeat(sides[side], run.finish());
    }
  }
  return compare(std::move(sides[0]), std::move(sides[1]), options);
}

bool passes(const Comparison& comparison) { return apply_gate(comparison).passed; }

std::string obstacle_of(const Comparison& comparison) {
  return comparison.obstacle() == nullptr ? "" : comparison.obstacle()->key;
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
  const auto program = [](Script& run, bool after) { take_steps(run, 100, after ? 3.3 : 3); };
  const Comparison result = compared(program);
  ASSERT_THAT(changes(result), ElementsAre(">solve", ">step"));
  EXPECT_EQ(result.blame.range, result.ranges.data());
  EXPECT_EQ(result.ranges[0].cause, Cause::kCall);
  EXPECT_NEAR(result.ranges[0].self.ns(), 30 * kMs, 1);
  EXPECT_EQ(result.ranges[1].cause, Cause::kChildren);
  EXPECT_NEAR(result.ranges[1].total.ns(), 30 * kMs, 1);
  EXPECT_NEAR(result.timing.change().percent(), 7.5, 0.01);
  EXPECT_FALSE(passes(compared(program, {7.4})));
  EXPECT_TRUE(passes(compared(program, {7.6})));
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

TEST(Diff, RangesNeverOverruleTheClock) {
  const Comparison phases = compared([](Script& run, bool after) {
    run.call("assemble", (after ? 12 : 8) * kMs, 50);
    run.call("solve", (after ? 4 : 8) * kMs, 50);
  });
  EXPECT_THAT(changes(phases), ::testing::UnorderedElementsAre(">assemble", "<solve"));
  EXPECT_EQ(phases.verdict(), Verdict::kSame);
  EXPECT_TRUE(passes(phases));

  const Comparison outside = compared([](Script& run, bool after) {
    take_steps(run, 50, after ? 1 : 3);
    run.pass(after ? 200 * kMs : 0);
  });
  EXPECT_THAT(changes(outside), ElementsAre("<solve", "<step"));
  EXPECT_EQ(outside.verdict(), Verdict::kSlower);
  EXPECT_TRUE(outside.blame.is_outside_ranges);
}

TEST(Diff, SeesATenthMoreWhereverItIs) {
  const std::map<std::string, Program> programs = {
      {"no ranges", [](Script& run, bool after) { run.pass((after ? 1100 : 1000) * kMs); }},
      {"once", [](Script& run, bool after) { run.call("all", (after ? 1100 : 1000) * kMs); }},
      {"steps", [](Script& run, bool after) { take_steps(run, after ? 220 : 200, 4); }},
      {"tail",
       [](Script& run, bool after) {
         for (int call = 1; call <= 1000; ++call)
           run.call("lookup", (after && call % 25 == 0 ? 3.5 : 1) * kMs);
       }},
  };
  for (const auto& [name, program] : programs) {
    SCOPED_TRACE(name);
    const Comparison result = compared(program);
    EXPECT_EQ(result.verdict(), Verdict::kSlower);
    EXPECT_NEAR(result.timing.change().percent(), 10, 0.01);
    EXPECT_FALSE(passes(result));
  }
  EXPECT_EQ(compared(programs.at("tail")).ranges[0].cause, Cause::kTail);
}

// 200 steps, of which the first `slow` take twice as long.
void take_steps_with_a_slow_phase(Script& run, int slow, double factor = 1) {
  for (int step = 0; step < 200; ++step) run.call("step", (step < slow ? 10 : 5) * kMs * factor);
}

TEST(Diff, ASlowPhaseAloneIsNoChangeBelowTwiceTheLimit) {
  const auto with_slow_phase_after = [](int slow) {
    return compared(
        [slow](Script& run, bool after) { take_steps_with_a_slow_phase(run, after ? slow : 0); });
  };
  EXPECT_NEAR(with_slow_phase_after(16).timing.elapsed.percent(), 8, 0.01);
  EXPECT_TRUE(passes(with_slow_phase_after(16)));
  EXPECT_FALSE(passes(with_slow_phase_after(21)));
}

TEST(Diff, ASlowPhaseBeforeHidesNoChange) {
  const Comparison result = compared([](Script& run, bool after) {
    take_steps_with_a_slow_phase(run, after ? 0 : 30, after ? 1.12 : 1);
  });
  EXPECT_LT(result.timing.elapsed.percent(), 0);
  EXPECT_EQ(result.verdict(), Verdict::kUnknown);
  EXPECT_FALSE(passes(result));
}

TEST(Diff, TakesAPatternThatBothRunsHaveForNoNoise) {
  const Comparison result = compared([](Script& run, bool after) {
    for (int step = 1; step <= 200; ++step) {
      run.call("growing", step * 20'000 * (after ? 1.1 : 1));
      run.call("lazy", step % 5 == 0 ? 4 * kMs * (after ? 1.1 : 1) : 100);
    }
  });
  EXPECT_EQ(result.verdict(), Verdict::kSlower);
  ASSERT_THAT(changes(result), ElementsAre(">growing", ">lazy"));
  EXPECT_NEAR(result.ranges[0].self.ns(), 40.2 * kMs, 1);
}

TEST(Diff, IsUnsureOfAStallAndOnlyOfASmallOne) {
  const auto with_stall = [](double ms, bool in_after) {
    return compared([=](Script& run, bool after) {
      for (int step = 0; step < 100; ++step)
        run.call("step", (step == 50 && after == in_after ? 10 + ms : 10) * kMs);
    });
  };
  EXPECT_EQ(with_stall(45, true).verdict(), Verdict::kSame);
  EXPECT_EQ(with_stall(150, true).verdict(), Verdict::kUnknown);
  EXPECT_FALSE(passes(with_stall(150, true)));
  EXPECT_TRUE(passes(with_stall(150, false)));
  EXPECT_EQ(with_stall(1000, true).verdict(), Verdict::kSlower);
}

TEST(Diff, IsUnsureOfASmallChangeThatAStallBeforeMayHaveShrunk) {
  const Comparison result = compared([](Script& run, bool after) {
    for (int step = 0; step < 100; ++step)
      run.call("step", (after ? 11 : step == 50 ? 90 : 10) * kMs);
  });
  EXPECT_LT(result.timing.change().percent(), 2);
  EXPECT_EQ(result.verdict(), Verdict::kUnknown);
}

TEST(Diff, TakesNoLoopOfTheSetUpForTheStep) {
  const Comparison result = compared([](Script& run, bool after) {
    run.filter.window.to_ns = 1'000'000'000;
    run.call("read", 10 * kMs, 50);
    run.call("step", (after ? 800 : 400) * kMs, 10);
  });
  EXPECT_EQ(obstacle_of(result), "partial");
}

TEST(Diff, TakesTheNoiseOfRepeatsFromTheirScatter) {
  const auto with_times = [](std::vector<double> old_ms, std::vector<double> new_ms) {
    const std::array runs = {static_cast<int>(old_ms.size()), static_cast<int>(new_ms.size())};
    const auto program = [&](Script& run, bool after) {
      std::vector<double>& left = after ? new_ms : old_ms;
      run.call("step", left.back() * kMs / 10, 10);
      left.pop_back();
    };
    return compared(program, {}, runs);
  };
  // Each side has a standard deviation of 5 ms, and t is 2.776 for 4 degrees of freedom.
  const Comparison steady = with_times({995, 1000, 1005}, {1015, 1020, 1025});
  EXPECT_NEAR(steady.timing.change().noise_ns, 2.776 * 5 * std::sqrt(2.0 / 3) * kMs, 0.05 * kMs);
  EXPECT_EQ(steady.verdict(), Verdict::kSlower);
  EXPECT_TRUE(passes(steady));
  EXPECT_EQ(per_run(steady.after, steady.ranges[0].after).count, 10U);
  EXPECT_NEAR(steady.ranges[0].self.ns(), 20 * kMs, 1);

  EXPECT_EQ(with_times({800, 1000, 1200}, {900, 1100, 1300}).verdict(), Verdict::kUnknown);
  EXPECT_EQ(with_times({995, 1000, 1005, 1000}, {1100}).verdict(), Verdict::kSlower);
  EXPECT_EQ(with_times({1000, 1000}, {1020, 1020}).verdict(), Verdict::kSame);
}

TEST(Diff, LeavesOutTheStartOfMpiButNotAWaitInItsEnd) {
  const auto job = [](double init_ms, double lag_ms) {
    Script run(0, "job", 2);
    run.add(Script::Track::kRank);
    for (const size_t rank : {0U, 1U}) {
      run.on(rank);
      run.call("MPI_Init", init_ms * kMs, 1, {Domain::kMpi, "MPI_Init"});
      run.pass((1000 + (rank == 1 ? lag_ms : 0)) * kMs);
      run.call("MPI_Finalize", (50 + (rank == 0 ? lag_ms : 0)) * kMs, 1,
               {Domain::kMpi, "MPI_Finalize"});
    }
    return run.finish();
  };
  EXPECT_EQ(compare(job(200, 0), job(500, 0)).verdict(), Verdict::kSame);
  EXPECT_EQ(compare(job(200, 0), job(2000, 0)).verdict(), Verdict::kSlower);
  const Comparison lagging = compare(job(500, 0), job(200, 300));
  EXPECT_EQ(lagging.verdict(), Verdict::kSlower);
  EXPECT_NEAR(lagging.timing.change().ns(), 300 * kMs, 1);
}

TEST(Diff, SeesSlowerStepsBehindALongSetUp) {
  const Comparison result = compared([](Script& run, bool after) {
    run.pass(1200 * kMs);
    take_steps(run, 100, after ? 3.6 : 3);
  });
  EXPECT_EQ(result.timing.judged_by, Metric::kStep);
  EXPECT_NEAR(result.timing.change().percent(), 15, 0.01);
  EXPECT_FALSE(passes(result));
}

TEST(Diff, AsksWhatFewerStepsInTheSameTimeMean) {
  const auto program = [](Script& run, bool after) {
    run.call("step", (after ? 12.5 : 10) * kMs, after ? 80 : 100);
  };
  EXPECT_EQ(obstacle_of(compared(program)), "fewer_steps");
  EXPECT_EQ(compared(program, {.by = Metric::kStep}).verdict(), Verdict::kSlower);
  EXPECT_EQ(compared(program, {.by = Metric::kElapsed}).verdict(), Verdict::kSame);
}

TEST(Diff, ComparesPartsOfRunsByStepOrNotAtAll) {
  const std::map<std::string, std::function<void(Script&)>> cuts = {
      {"to", [](Script& run) { run.filter.window.to_ns = 301'000'000; }},
      {"from", [](Script& run) { run.filter.window.from_ns = 101'000'000; }},
      {"size", [](Script& run) { run.stream().notice(Notice::kMaxSize, 1); }},
      {"pause", [](Script& run) { run.stream().notice(Notice::kPaused, 1); }},
  };
  for (const auto& cut : cuts) {
    SCOPED_TRACE(cut.first);
    const auto with = [&](const Program& program) {
      return compared([&](Script& run, bool after) {
        cut.second(run);
        program(run, after);
      });
    };
    const Comparison slower =
        with([](Script& run, bool after) { take_steps(run, after ? 70 : 100, after ? 4 : 3); });
    EXPECT_EQ(slower.timing.judged_by, Metric::kStep);
    EXPECT_NEAR(slower.timing.change().percent(), 25, 0.1);
    ASSERT_THAT(changes(slower), ElementsAre(">solve", ">step"));
    EXPECT_FALSE(passes(slower));
    EXPECT_TRUE(
        passes(with([](Script& run, bool after) { take_steps(run, 100 + 50 * after, 3); })));
    EXPECT_EQ(obstacle_of(with([](Script& run, bool) { run.call("all", 400 * kMs); })), "partial");

    // Here a range that runs twice as often in each step would pass for a quicker step.
    EXPECT_EQ(obstacle_of(with([](Script& run, bool after) {
                for (int step = 0; step < 100; ++step) {
                  run.call("solve", 3 * kMs, after ? 2 : 1);
                  run.call("update", 2 * kMs);
                }
              })),
              "partial");
  }
}

TEST(Diff, TakesNoPauseForAStep) {
  for (const double gap_ms : {0.0, 3.0}) {
    const Comparison result = compared([=](Script& run, bool after) {
      run.stream().notice(Notice::kPaused, 1);
      for (int step = 0; step < 100; ++step) {
        run.call("work", (after ? 6 : 5) * kMs);
        run.pass((!after && step == 40 ? 2000 : gap_ms) * kMs);
      }
    });
    EXPECT_EQ(result.verdict(), Verdict::kSlower);
    EXPECT_NEAR(result.timing.change().ns(), kMs, 1);
  }
}

TEST(Diff, PassesNoPartWhoseRareWorkGotSlower) {
  for (const Notice hole : {Notice::kOutsideWindow, Notice::kPaused}) {
    for (const int every : {3, 25}) {
      const auto with_checkpoints_of = [=](double before_ms, double after_ms) {
        return compared([=](Script& run, bool after) {
          run.stream().notice(hole, 1);
          for (int step = 1; step <= 100; ++step) {
            run.call("step", 20 * kMs);
            const double ms = after ? after_ms : before_ms;
            if (step % every == 0 && ms != 0) run.call("checkpoint", ms * every * kMs);
          }
        });
      };
      EXPECT_FALSE(passes(with_checkpoints_of(0.4, 10)));
      EXPECT_FALSE(passes(with_checkpoints_of(0, 10)));
      EXPECT_TRUE(passes(with_checkpoints_of(0.4, 0.4)));
    }
  }
}

TEST(Diff, TakesNoHeartbeatForTheStepOfAnotherThread) {
  for (const double after_ms : {500.0, 800.0}) {
    const Comparison result = compared([=](Script& run, bool after) {
      run.filter.window.from_ns = 10'000'000;
      run.add(Script::Track::kThread);
      run.call("step", (after ? after_ms : 500) * kMs, 4);
      run.on(1);
      run.call("heartbeat", 20 * kMs, static_cast<int>(after ? after_ms : 500) / 5);
    });
    EXPECT_EQ(obstacle_of(result), after_ms == 500 ? "" : "beside_step");
  }
}

TEST(Diff, TakesThePartsSlowestThread) {
  for (const std::string second : {"produce", "consume"}) {
    const Comparison result = compared([&](Script& run, bool after) {
      run.filter.window.to_ns = 300'000'000;
      run.add(Script::Track::kThread);
      run.call("produce", 4 * kMs, 100);
      run.on(1);
      run.call(second, (after ? 5 : 4) * kMs, 100);
    });
    EXPECT_NEAR(result.timing.change().percent(), 25, 0.01);
  }
}

TEST(Diff, CountsARangeInsideItselfOnce) {
  for (const bool is_numbered : {false, true}) {
    const Comparison result = compared([=](Script& run, bool /*after*/) {
      for (int depth = 0; depth < 10; ++depth) {
        run.begin(is_numbered ? "solve " + std::to_string(depth) : "solve", {});
        run.pass(10 * kMs);
        run.begin("through", {});
      }
      for (int depth = 0; depth < 20; ++depth) run.end({});
    });
    EXPECT_EQ(result.ranges[0].after->calls.count(), 10U);
    EXPECT_EQ(result.ranges[0].after->calls.total().ns, 100 * kMs);
    EXPECT_FALSE(result.timing.step);
  }
}

TEST(Diff, FindsStems) {
  for (const auto& [name, stem] :
       std::map<std::string, std::string>{{"step 12 of 3.5", "step # of #.#"},
                                          {"buffer 0x7f3a", "buffer #"},
                                          {"job 9fe0c2ab17 added", "job # added"},
                                          {"facade", "facade"}}) {
    EXPECT_EQ(stem_of(name).text, stem);
  }
  for (const auto& [place, stem] : std::map<trace::Place, std::string>{
           {{"f2", "a.c", 42}, "parallel @ f2 (a.c:#)"},
           {{"A::f", "", 0, "libm3.so", 0x1a2b}, "parallel @ A::f (libm3.so+0x#)"},
           {{"", "", 0, "a.so", 0x1a2b}, "parallel @ a.so+0x#"}}) {
    EXPECT_EQ(stem_of("parallel @ " + place.text(), &place).text, stem);
  }
}

TEST(Diff, FollowsRegionsThatMoved) {
  const auto with_lines = [](std::vector<int> old_lines, std::vector<int> new_lines) {
    return changes(compared([&](Script& run, bool after) {
      double ns = 0;
      for (const int line : after ? new_lines : old_lines) {
        run.call("parallel @ f (a.c:" + std::to_string(line) + ")", ns += kMs, 10,
                 {Domain::kOpenMp, "parallel"});
      }
    }));
  };
  EXPECT_THAT(with_lines({9}, {12}), IsEmpty());
  EXPECT_THAT(with_lines({90, 95}, {95, 103}), IsEmpty());
  EXPECT_THAT(
      with_lines({9}, {12, 20}),
      ElementsAre("+parallel @ f (a.c:20)", "+parallel @ f (a.c:12)", "-parallel @ f (a.c:9)"));
}

// A Script would give a name with an @ a place, which a user's own name never has.
TEST(Diff, FollowsOwnRangesWhoseLineMoved) {
  using Calls = std::map<int, int>;  // by line
  const auto with_lines = [](const Calls& old_calls, const Calls& new_calls) {
    return changes(compared([&](Script& run, bool after) {
      double ns = 0;
      for (const auto& [line, count] : after ? new_calls : old_calls)
        run.call("x at a.c:" + std::to_string(line), ns += kMs, count);
    }));
  };
  EXPECT_THAT(with_lines({{9, 10}, {95, 20}}, {{9, 10}, {97, 20}}), IsEmpty());
  EXPECT_THAT(with_lines({{90, 10}, {95, 20}}, {{98, 10}, {103, 20}}), IsEmpty());
  EXPECT_THAT(with_lines({{9, 10}, {20, 20}}, {{9, 10}, {30, 50}}),
              ElementsAre("+x at a.c:30", "-x at a.c:20"));
  EXPECT_THAT(with_lines({{64, 10}, {128, 10}}, {{128, 10}, {256, 10}}),
              ::testing::UnorderedElementsAre("-x at a.c:64", "<x at a.c:128", "+x at a.c:256"));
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
    const Profile profile = run.finish(events_per_share);
    EXPECT_EQ(profile.runs[0].loops.size(), 2U);
    for (const auto& [key, loop] : profile.runs[0].loops) {
      figures[loop.name] = {loop.periods.mean_ns(),
                            loop.periods.mean_ns(Periods::Measure::kInside)};
    }
    for (const Entry& entry : profile.entries) {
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
      {"not_followed", [](Script& run) { run.stream().notice(Notice::kNotFollowed, 1, "a"); }},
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
      EXPECT_FALSE(passes(result));
    }
  }
  EXPECT_FALSE(
      passes(compared([](Script& run, bool after) { take_steps(run, after ? 0 : 10, 1); })));
  EXPECT_FALSE(passes(
      compared([](Script& run, bool after) { run.call(after ? "this" : "that", kMs, 10); })));
}

TEST(Diff, OnlyWarnsOfWhatBothSidesLack) {
  const Comparison result = compared([](Script& run, bool after) {
    take_steps(run, 10, 1);
    run.stream().notice(Notice::kNotFollowed, 1, after ? "helper 17" : "helper 5");
  });
  ASSERT_EQ(result.warnings.size(), 1U);
  EXPECT_FALSE(result.is_complete());
  EXPECT_TRUE(passes(result));
}

TEST(Diff, RefusesRepeatsWithOtherRanges) {
  int runs = 0;
  const auto program = [&](Script& run, bool) { run.call(++runs == 2 ? "this" : "that", kMs); };
  EXPECT_THAT([&] { compared(program, {}, {2, 1}); },
              ::testing::ThrowsMessage<Error>(HasSubstr("different programs")));
}

}  // namespace
}  // namespace furrow::testing::diffs
