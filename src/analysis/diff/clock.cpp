#include "analysis/diff/clock.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/text.h"

namespace furrow::analysis::diff {
namespace {

constexpr double kNoiseWithoutSteps = 0.05;
constexpr double kProcessJitterNs = 2e6;  // starting and ending one
// MPI's launch waits on timers. A change beyond this is more than that, and counts.
constexpr double kMostMpiJitterNs = 500e6;

std::vector<double> own_times_of(const Profile& side) {
  std::vector<double> times;
  times.reserve(side.runs.size());
  for (const Run& run : side.runs)
    times.push_back(static_cast<double>(run.duration_ns) - static_cast<double>(run.mpi_startup_ns));
  return times;
}

void compare_elapsed(const Profile& before, const Profile& after, Clock& clock) {
  const double base_ns = before.mean(&Run::duration_ns);
  const std::optional<StepChange>& step = clock.step;
  const auto noise_ns = [&](double StepChange::* of_step) {
    const double of_work_ns =
        step ? std::hypot(kRunToRun * base_ns, (*step).*of_step * step->steps_after)
             : kNoiseWithoutSteps * base_ns;
    return std::min(std::hypot(of_work_ns, kProcessJitterNs), most_noise_ns(base_ns));
  };
  Change& elapsed = clock.elapsed;
  elapsed = change_of_runs(own_times_of(before), own_times_of(after),
                           noise_ns(&StepChange::batch_noise_ns));
  elapsed.base_ns = base_ns;
  if (elapsed.basis != Basis::kRuns) {
    elapsed.basis = step ? Basis::kSum : Basis::kFewCalls;
    elapsed.upward_noise_ns = noise_ns(&StepChange::upward_batch_noise_ns);
  }

  const double of_mpi_ns = after.mean(&Run::mpi_startup_ns) - before.mean(&Run::mpi_startup_ns);
  clock.mpi_startup_ns = std::clamp(of_mpi_ns, -kMostMpiJitterNs, kMostMpiJitterNs);
  elapsed.by_call_ns += of_mpi_ns - clock.mpi_startup_ns;
  if (step && !step->spells_before.empty()) {
    const auto without = [](std::vector<double> times, const std::vector<double>& spells) {
      std::ranges::transform(times, spells, times.begin(), std::minus());
      return times;
    };
    clock.steady = change_of_runs(without(own_times_of(before), step->spells_before),
                                  without(own_times_of(after), step->spells_after),
                                  std::hypot(2 * kRunToRun * base_ns, kProcessJitterNs));
    clock.steady->base_ns = base_ns;
    clock.steady->by_call_ns += of_mpi_ns - clock.mpi_startup_ns;
  }
  if (step) {
    elapsed.by_count_ns = (step->steps_after - step->steps_before) * step->period.base_ns;
    elapsed.by_call_ns -= elapsed.by_count_ns;
  }
}

// A run that took longer is called the same only if that is within the limit, and if twice the
// limit is ruled out.
Verdict verdict_on(const Change& change, double limit_percent) {
  if (change.is_beyond_noise()) return change.direction();
  const bool may_be_over = change.percent() > limit_percent ||
                           change.percent_of_base(change.most_ns()) > 2 * limit_percent;
  return change.ns() >= 1 && may_be_over ? Verdict::kUnknown : Verdict::kSame;
}

bool is_over(const Change& change, double limit_percent) {
  return change.is_beyond_noise() && change.percent() > limit_percent;
}

// A change that is within its noise may be a slow spell in one run, or be hidden by one in the
// other. The time without the spells settles that, but never excuses twice the limit.
Verdict verdict_without_spells(const Clock& clock, double limit_percent) {
  const Change& elapsed = clock.elapsed;
  const Change& steady = *clock.steady;
  if (elapsed.is_beyond_noise()) return clock.verdict;
  if (is_over(steady, limit_percent)) return Verdict::kUnknown;
  const bool is_only_spells = elapsed.percent() < 2 * limit_percent &&
                              steady.percent() <= limit_percent &&
                              steady.percent_of_base(steady.most_ns()) <= 2 * limit_percent;
  return is_only_spells ? Verdict::kSame : clock.verdict;
}

const Run* first_partial(const Profile& before, const Profile& after, bool counts_holes) {
  for (const Profile* side : {&before, &after}) {
    for (const Run& run : side->runs) {
      if (counts_holes ? run.is_partial() : !run.cut_by.empty()) return &run;
    }
  }
  return nullptr;
}

Warning partial_warning(const Run& run, bool wants_step) {
  return {"partial",
          fmt::format("{} covers only a part of its run, because of {}, {}", printable(run.path),
                      run.cut_by.empty() ? "a pause or a choice of what to record" : run.cut_by,
                      wants_step ? "and the traces have no step in common to compare; compare "
                                   "whole runs, or put a range around each step"
                                 : "so its elapsed time is not known; compare it --by step"),
          true};
}

// Whole runs go by their elapsed time, unless that hides steps that got slower.
void look_at_step(Clock& clock, double limit_percent) {
  const Change& elapsed = clock.elapsed;
  if (!clock.step || !is_over(clock.step->period, limit_percent) || is_over(elapsed, limit_percent))
    return;
  const StepChange& step = *clock.step;
  if (step.steps_before == step.steps_after) {
    // The time must be new, and not have moved here from the rest of the run.
    if (elapsed.ns() >= step.period.ns() * step.steps_after / 2) clock.judged_by = Yardstick::kStep;
  } else if (step.is_programs_own && step.has_fewer_calls && !elapsed.is_beyond_noise()) {
    clock.obstacle = {"fewer_steps",
                      fmt::format("the run took as long for fewer, longer steps of '{}'; add --by "
                                  "step if it runs until a deadline, or --by elapsed if each step "
                                  "now does more",
                                  printable(step.name)),
                      true};
  }
}

}  // namespace

Clock compare_clocks(const Profile& before, const Profile& after, const Options& options) {
  Clock clock{.step = compare_steps(before, after)};
  compare_elapsed(before, after, clock);
  const Run* partial = first_partial(before, after, options.by != Yardstick::kElapsed);
  clock.is_partial = partial != nullptr;
  const Yardstick wanted =
      options.by.value_or(clock.is_partial ? Yardstick::kStep : Yardstick::kElapsed);
  if (wanted == Yardstick::kStep && clock.step) {
    clock.judged_by = Yardstick::kStep;
  } else if (partial != nullptr) {
    clock.obstacle = partial_warning(*partial, wanted == Yardstick::kStep);
  } else if (wanted == Yardstick::kStep) {
    clock.obstacle = {"no_step",
                      "the traces have no step in common; put a range around each step, or leave "
                      "out --by step",
                      true};
  } else if (!options.by) {
    look_at_step(clock, options.limit_percent);
  }
  clock.verdict = verdict_on(clock.change(), options.limit_percent);
  if (clock.steady && clock.judged_by == Yardstick::kElapsed)
    clock.verdict = verdict_without_spells(clock, options.limit_percent);
  return clock;
}

}  // namespace furrow::analysis::diff
