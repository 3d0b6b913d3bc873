// Whatever changed in a program, and wherever, the verdict follows the clock.

#include <gmock/gmock.h>

#include <array>

#include "support/timed_run.h"

namespace furrow::testing::diffs::property {
namespace {

using namespace analysis::diff;

enum class Model : uint8_t { kSerial, kThreads, kRanks, kDevices };

// Workers go through the parts of a step, and then wait for each other. A part with no name is
// outside all ranges.
struct Program {
  static constexpr std::array kParts = {"solve", "update", "", "extra"};
  using Work = std::array<double, kParts.size()>;

  Model model;
  int steps;
  bool marks_steps;
  double jitter;
  double setup_ns;
  double last_ns = 0;  // after the steps
  std::vector<Work> workers{};
};

class Chance {
 public:
  explicit Chance(uint64_t seed) : random_(seed) {}
  size_t below(size_t count) { return random_() % count; }
  double between(double least, double most) {
    return least + (most - least) * static_cast<double>(random_() >> 11) * 0x1p-53;
  }

 private:
  std::mt19937_64 random_;
};

Program some_program(Model model, Chance& chance) {
  Program program{model, 3 + static_cast<int>(chance.below(25)), chance.below(2) == 0,
                  std::array{0.0, 0.02, 0.4}[chance.below(3)], chance.between(0, 100) * kMs};
  const Program::Work work = {chance.between(5, 20) * kMs, chance.between(2, 10) * kMs,
                              chance.between(0, 5) * kMs, 0};
  program.workers.assign(model == Model::kSerial ? 1 : 2 + chance.below(3), work);
  return program;
}

Program changed(Program program, Chance& chance) {
  std::vector<Program::Work>& workers = program.workers;
  Program::Work& one = workers[chance.below(workers.size())];
  Program::Work& other = workers[chance.below(workers.size())];
  const size_t part = chance.below(3);
  const double size = chance.between(0, 1);
  switch (chance.below(9)) {
    case 0: one[part] *= 1 + 2 * size; break;
    case 1:  // moved to another part, or another worker
      other[chance.below(4)] += size * one[part];
      one[part] *= 1 - size;
      break;
    case 2: one[3] = 10 * kMs * size; break;
    case 3:  // one has more, and all the others far less
      for (Program::Work& work : workers) work[0] *= &work == &one ? 1 + size : 0.1;
      break;
    case 4:
      for (Program::Work& work : workers) work[1 + part % 2] = 0;
      break;
    case 5: program.steps += 1 + static_cast<int>(size * program.steps); break;
    case 6: program.last_ns = 300 * kMs * size; break;
    case 7: {  // the same work for fewer workers
      const auto count = static_cast<double>(workers.size());
      if (workers.size() == 1) break;
      workers.pop_back();
      for (Program::Work& work : workers) work[0] *= count / (count - 1);
      break;
    }
    default: break;
  }
  return program;
}

void take_step(const Program& program, Script& run) {
  const Script::Sort wait = program.model == Model::kRanks
                                ? Script::Sort{Domain::kMpi, "MPI_Allreduce"}
                                : Script::Sort{Domain::kOpenMp, "sync_region_wait"};
  for (size_t worker = 0; worker < program.workers.size(); ++worker) {
    run.on(worker);
    const bool is_device = program.model == Model::kDevices && worker != 0;
    for (size_t part = 0; part < Program::kParts.size(); ++part) {
      const double ns = program.workers[worker][part] * (1 + program.jitter * run.uniform());
      if (*Program::kParts[part] == '\0' || ns == 0) {
        run.pass(ns);
      } else {
        run.call(Program::kParts[part], ns, 1,
                 is_device ? Script::Sort{Domain::kKernel, "kernel"} : Script::Sort{});
      }
    }
  }
  for (size_t worker = 0; worker < program.workers.size(); ++worker) {
    run.on(worker);
    if (program.model == Model::kThreads || program.model == Model::kRanks) {
      run.begin(wait.op, wait);
      run.catch_up();
      run.end(wait);
    }
    run.catch_up();
  }
  run.on(0);
}

// With its true elapsed time.
std::pair<Profile, double> run_of(const Program& program, uint64_t seed) {
  const auto workers = static_cast<uint32_t>(program.workers.size());
  Script run(seed, "made-up", program.model == Model::kRanks ? workers : 0);
  run.pass(program.setup_ns);
  for (size_t worker = 1; worker < workers; ++worker) {
    run.add(program.model == Model::kRanks     ? Script::Track::kRank
            : program.model == Model::kDevices ? Script::Track::kDevice
                                               : Script::Track::kThread);
    run.on(worker);
    run.catch_up();
  }
  run.on(0);
  for (int step = 0; step < program.steps; ++step) {
    if (program.marks_steps) run.begin("step", {});
    take_step(program, run);
    if (program.marks_steps) run.end({});
  }
  run.pass(program.last_ns);
  return {run.finish(), static_cast<double>(run.latest())};
}

TEST(DiffProperty, NoVerdictHasTheWrongSignAndNoLargeChangePasses) {
  std::map<Verdict, int> verdicts;
  int far_over = 0;
  for (uint64_t seed = 0; seed < 1000; ++seed) {
    SCOPED_TRACE(seed);
    Chance chance(seed);
    Program old = some_program(static_cast<Model>(seed % 4), chance);
    Program now = changed(old, chance);
    if (chance.below(3) == 0) std::swap(old, now);
    const double limit = std::array{2.0, 5.0, 10.0}[chance.below(3)];
    auto [before, before_ns] = run_of(old, 2 * seed);
    auto [after, after_ns] = run_of(now, 2 * seed + 1);
    const double percent = 100 * (after_ns / before_ns - 1);

    const Comparison result = compare(std::move(before), std::move(after), {limit});
    const Verdict verdict = result.verdict();
    const bool passed = apply_gate(result).passed;
    ++verdicts[verdict];
    far_over += percent >= 2 * limit ? 1 : 0;
    ASSERT_EQ(result.obstacle(), nullptr) << result.obstacle()->message;
    ASSERT_NEAR(result.timing.elapsed.percent(), percent, 0.001);
    ASSERT_NE(verdict, percent > 0 ? Verdict::kFaster : Verdict::kSlower) << percent;
    ASSERT_FALSE(passed && percent >= 2 * limit) << percent;
    ASSERT_TRUE(passed || percent > 0) << percent;
    if (old.jitter < 0.1 && std::abs(percent) > 15) {
      ASSERT_EQ(verdict, percent > 0 ? Verdict::kSlower : Verdict::kFaster) << percent;
    }
  }
  EXPECT_GT(far_over, 250);
  for (const Verdict verdict : {Verdict::kSame, Verdict::kSlower, Verdict::kFaster})
    EXPECT_GT(verdicts[verdict], 150);
}

}  // namespace
}  // namespace furrow::testing::diffs::property
