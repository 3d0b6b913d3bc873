#include "analysis/diff/timing.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/text.h"

namespace furrow::analysis::diff {
namespace {

constexpr double kProcessJitterNs = 2e6;  // starting and ending one
// MPI's launch waits on timers. A change beyond this is more than that, and counts.
constexpr double kMostMpiJitterNs = 500e6;

std::vector<double> own_times_of(const Profile& side) {
  return list_of<double>(side.runs, &Run::own_ns);
}

void compare_elapsed(const Profile& before, const Profile& after, Timing& timing) {
  const double base_ns = before.mean(&Run::duration_ns);
  const std::optional<StepChange>& step = timing.step;
  const auto noise_ns = [&](double StepChange::* of_step) {
    const double of_work_ns =
        step ? std::hypot(kRunToRun * base_ns, (*step).*of_step * step->steps_after)
             : kNoiseWithoutSteps * base_ns;
    return std::min(std::hypot(of_work_ns, kProcessJitterNs), most_noise_ns(base_ns));
  };
  Change& elapsed = timing.elapsed;
  elapsed = change_of_runs(own_times_of(before), own_times_of(after),
                           noise_ns(&StepChange::batch_noise_ns));
  elapsed.base_ns = base_ns;
  if (elapsed.basis != Basis::kRuns) {
    elapsed.basis = step ? Basis::kSum : Basis::kFewCalls;
    elapsed.upward_noise_ns = noise_ns(&StepChange::upward_batch_noise_ns);
  }

  const double of_mpi_ns = after.mean(&Run::mpi_startup_ns) - before.mean(&Run::mpi_startup_ns);
  timing.mpi_startup_ns = std::clamp(of_mpi_ns, -kMostMpiJitterNs, kMostMpiJitterNs);
  elapsed.by_call_ns += of_mpi_ns - timing.mpi_startup_ns;
  if (step && !step->slow_phases_before.empty()) {
    const auto without = [](std::vector<double> times, const std::vector<double>& slow_phases) {
      std::ranges::transform(times, slow_phases, times.begin(), std::minus());
      return times;
    };
    timing.steady = change_of_runs(without(own_times_of(before), step->slow_phases_before),
                                   without(own_times_of(after), step->slow_phases_after),
                                   std::hypot(2 * kRunToRun * base_ns, kProcessJitterNs));
    timing.steady->base_ns = base_ns;
    timing.steady->by_call_ns += of_mpi_ns - timing.mpi_startup_ns;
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

// A change that is within its noise may be a slow phase in one run, or be hidden by one in the
// other. The time without such phases settles that, but never excuses twice the limit.
Verdict verdict_without_slow_phases(const Timing& timing, double limit_percent) {
  const Change& elapsed = timing.elapsed;
  const Change& steady = *timing.steady;
  if (elapsed.is_beyond_noise()) return timing.verdict;
  if (is_over(steady, limit_percent)) return Verdict::kUnknown;
  const bool is_only_slow_phases = elapsed.percent() < 2 * limit_percent &&
                                   steady.percent() <= limit_percent &&
                                   steady.percent_of_base(steady.most_ns()) <= 2 * limit_percent;
  return is_only_slow_phases ? Verdict::kSame : timing.verdict;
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

// Another tool's file does not say whether it holds a whole run. Two that were cut to one length
// show it by holding different amounts of work.
bool look_like_windows(const Profile& before, const Profile& after) {
  const auto differ = [&](const auto& figure, double share) {
    const double old = before.per_run(sum_of(before.runs, figure));
    const double now = after.per_run(sum_of(after.runs, figure));
    return std::abs(now - old) > share * old;
  };
  const auto work_of = [](const Run& run) {
    return sum_of(run.device.work, [](const auto& each) { return each.second.all.count; });
  };
  return before.runs[0].is_imported && after.runs[0].is_imported &&
         !differ(&Run::duration_ns, 0.01) && differ(work_of, 0.05);
}

// Whole runs go by their elapsed time, unless that hides steps that got slower.
void look_at_step(Timing& timing, double limit_percent) {
  const Change& elapsed = timing.elapsed;
  if (!timing.step || !is_over(timing.step->period, limit_percent) ||
      is_over(elapsed, limit_percent))
    return;
  const StepChange& step = *timing.step;
  if (step.steps_before == step.steps_after) {
    // The time must be new, and not have moved here from the rest of the run.
    if (elapsed.ns() >= step.period.ns() * step.steps_after / 2) timing.judged_by = Metric::kStep;
  } else if (step.is_annotation && step.has_fewer_calls && !elapsed.is_beyond_noise()) {
    timing.obstacle = {"fewer_steps",
                       fmt::format("the run took as long for fewer, longer steps of '{}'; add --by "
                                   "step if it runs until a deadline, or --by elapsed if each step "
                                   "now does more",
                                   printable(step.name)),
                       true};
  }
}

}  // namespace

Timing compare_timing(const Profile& before, const Profile& after, const Options& options) {
  Timing timing{.step = compare_steps(before, after)};
  compare_elapsed(before, after, timing);
  const Run* partial = first_partial(before, after, options.by != Metric::kElapsed);
  const bool is_marked = timing.step && timing.step->is_marked;
  timing.is_partial = partial != nullptr || (is_marked && options.by != Metric::kElapsed);
  const Metric wanted = options.by.value_or(timing.is_partial ? Metric::kStep : Metric::kElapsed);
  if (wanted == Metric::kStep && timing.step) {
    timing.judged_by = Metric::kStep;
  } else if (partial != nullptr) {
    timing.obstacle = partial_warning(*partial, wanted == Metric::kStep);
  } else if (wanted == Metric::kStep) {
    timing.obstacle = {"no_step",
                       "the traces have no step in common; put a range around each step, or leave "
                       "out --by step",
                       true};
  } else if (!options.by && look_like_windows(before, after)) {
    timing.is_partial = true;
    timing.obstacle = {
        "windows",
        fmt::format("the traces are equally long and hold unequal work, as windows "
                    "cut from longer runs do; add {}--by elapsed if the runs are whole",
                    timing.step ? "--by step, or " : ""),
        true};
  } else if (!options.by) {
    look_at_step(timing, options.limit_percent);
  }
  timing.verdict = verdict_on(timing.change(), options.limit_percent);
  if (timing.steady && timing.judged_by == Metric::kElapsed)
    timing.verdict = verdict_without_slow_phases(timing, options.limit_percent);
  return timing;
}

}  // namespace furrow::analysis::diff
