#include "output/state_strips.h"

#include <gmock/gmock.h>

#include <random>

namespace furrow::output {
namespace {

using enum trace::ThreadState;

class StateStripsTest : public ::testing::Test {
 protected:
  StateStripsTest() { process_.sampling.period_ns = 4; }

  void add(uint64_t time_ns, uint64_t weight_ns, trace::ThreadState state, uint32_t stack = 0) {
    strips_.add({&thread_, time_ns, weight_ns, state, {}}, stack);
  }

  std::vector<StateInterval> finish() {
    strips_.flush();
    return std::exchange(intervals_, {});
  }

 private:
  trace::Process process_;
  trace::Thread thread_{.process = &process_, .name = ""};
  std::vector<StateInterval> intervals_;
  StateStrips strips_{
      [this](const trace::Thread&, const StateInterval& each) { intervals_.push_back(each); }};
};

TEST_F(StateStripsTest, JoinsLikeNeighboursButNotAcrossAGap) {
  for (const uint64_t time_ns : {4U, 8U, 13U, 30U}) add(time_ns, 4, kRunning);
  add(34, 4, kRunning, 1);
  EXPECT_THAT(finish(), ::testing::ElementsAre(StateInterval{0, 13, kRunning, 0},
                                               StateInterval{26, 30, kRunning, 0},
                                               StateInterval{30, 34, kRunning, 1}));
}

// A thread that shares its CPU: each look tells of the time that it lost since the last one.
TEST_F(StateStripsTest, EveryStateKeepsItsTimeWhereSamplesOverlap) {
  for (uint32_t seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    std::map<trace::ThreadState, uint64_t> untold;
    std::map<trace::ThreadState, uint64_t> told;
    const auto tell = [&](uint64_t now, trace::ThreadState state) {
      told[state] += untold[state];
      add(now, std::exchange(untold[state], 0), state);
    };
    for (uint64_t now = 1; now <= 5000; ++now) {
      ++untold[random() % 3 == 0 ? kReady : kRunning];
      if (untold[kRunning] == 4 || now % 100 == 0) tell(now, kRunning);
      if (now % 10 == 0) tell(now, kReady);
    }
    std::map<trace::ThreadState, uint64_t> drawn;
    uint64_t reached_ns = 0;
    for (const StateInterval& each : finish()) {
      EXPECT_EQ(each.start_ns, std::exchange(reached_ns, each.end_ns));
      drawn[each.state] += each.end_ns - each.start_ns;
    }
    EXPECT_EQ(drawn, told) << seed;
  }
}

}  // namespace
}  // namespace furrow::output
