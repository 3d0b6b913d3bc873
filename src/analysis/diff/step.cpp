#include "analysis/diff/step.h"

#include <algorithm>
#include <map>
#include <vector>

namespace furrow::analysis::diff {
namespace {

using Measure = Periods::Measure;
using Runs = std::vector<const Run*>;

// Steps near in time share their noise. So it comes from how far batches disagree, however many
// steps they hold.
constexpr size_t kBatches = 8;
constexpr size_t kEveryPeriod = ~size_t{0};

bool fills_its_periods(const Periods& periods) {
  const std::vector<double> inside = periods.batch_means(kEveryPeriod, Measure::kInside);
  return median_of(inside) >= 0.9 * median_of(periods.batch_means(kEveryPeriod));
}

// A busy machine only adds time, and only in some phases of a run, so the quicker parts show the
// true period. This is the share of the steps' time beyond that, or 1 with too few steps.
double share_of_slow_phases(const Periods& periods) {
  constexpr size_t kParts = 25;
  if (periods.calls() <= 2 * kParts) return 1;
  std::vector<double> means = periods.batch_means(kParts);
  std::ranges::sort(means);
  return std::max(1 - means[means.size() / 5] / periods.mean_ns(), 0.0);
}

// It must go on evenly, and for a good part of the run.
bool can_be_step(const Run& run, const Loop::Key& key) {
  const auto found = run.loops.find(key);
  if (found == run.loops.end()) return false;
  const Periods& periods = found->second.periods;
  const std::vector<double> means = periods.batch_means(kBatches);
  if (means.size() < 2 || periods.sum_ns() == 0) return false;
  if (run.has_holes || run.was_full) return true;  // how long it recorded is not known
  // One that was over long before the trace was cut is part of the set-up.
  const bool is_set_up = run.cut_ns && real(*run.cut_ns - periods.last_start_ns()) >
                                           3 * periods.mean_ns() + run.own_ns() / 20;
  return periods.sum_ns() >= run.own_ns() / (is_set_up ? 1.5 : kStepsCoverOneIn) &&
         (median_of(means) >= periods.mean_ns() / 2 || fills_its_periods(periods));
}

class StepFinder {
 public:
  StepFinder(const Profile& before, const Profile& after) : before_(before), after_(after) {
    for (const Profile* side : {&before, &after}) {
      for (const Run& run : side->runs) runs_.push_back(&run);
    }
    double longest_ns = 0;
    for (const auto& loop : before.runs[0].loops) {
      if (!std::ranges::all_of(runs_,
                               [&](const Run* run) { return can_be_step(*run, loop.first); }))
        continue;
      keys_.push_back(&loop.first);
      longest_ns = std::max(longest_ns, loop.second.periods.sum_ns());
    }
    std::erase_if(keys_, [&](const Loop::Key* key) {
      return old_loop(*key).periods.sum_ns() < longest_ns / 2;
    });
    // The program's own ranges come first, and then those that hold most time.
    std::ranges::stable_sort(keys_, std::greater(), [this](const Loop::Key* key) {
      return std::pair(key->first.is_annotation, old_loop(*key).periods.sum_ns(Measure::kInside));
    });
  }

  [[nodiscard]] std::optional<StepChange> find() const {
    if (keys_.empty()) return std::nullopt;
    if (std::ranges::none_of(runs_, &Run::is_partial)) return compare(*keys_[0], true);

    // The period is then all that the verdict has to go by. Threads may each have a loop of their
    // own, and the one that lost most counts.
    std::optional<StepChange> worst;
    std::set<size_t> threads;
    for (const Loop::Key* key : keys_) {
      if (!threads.insert(old_loop(*key).thread).second) continue;
      const bool is_sure = is_whole_step(*key);
      if (worst && !is_sure) continue;
      if (new_loop(*key).threads != old_loop(*key).threads ||
          !(is_sure || others_keep_pace(*key))) {
        return std::nullopt;
      }
      const StepChange step = compare(*key, false);
      if (!worst || step.period.percent() > worst->period.percent()) worst = step;
    }
    return worst;
  }

 private:
  [[nodiscard]] const Loop& old_loop(const Loop::Key& key) const {
    return before_.runs[0].loops.at(key);
  }
  [[nodiscard]] const Loop& new_loop(const Loop::Key& key) const {
    return after_.runs[0].loops.at(key);
  }

  [[nodiscard]] bool is_filled(const Loop::Key& key) const {
    return std::ranges::all_of(
        runs_, [&](const Run* run) { return fills_its_periods(run->loops.at(key).periods); });
  }

  [[nodiscard]] bool is_whole_step(const Loop::Key& key) const {
    return key.first.is_annotation && is_filled(key);
  }

  // A range that is only a part of the step may now run more or less often in each. The other
  // parts would then not have kept pace with it.
  [[nodiscard]] bool others_keep_pace(const Loop::Key& key) const {
    constexpr double kMostDrift = 1.2;
    const auto growth = [this](const Loop::Key& of) {
      return real(new_loop(of).calls) / real(old_loop(of).calls);
    };
    return std::ranges::all_of(keys_, [&](const Loop::Key* other) {
      const double drift = growth(*other) / growth(key);
      return old_loop(*other).calls < old_loop(key).calls / 4 ||
             std::max(drift, 1 / drift) < kMostDrift;
    });
  }

  [[nodiscard]] StepChange compare(const Loop::Key& key, bool are_whole) const {
    // A period that spans a pause holds any number of steps. The time inside the range is still
    // right, and so is the median period.
    const bool has_pauses = std::ranges::any_of(runs_, &Run::has_pauses);
    const Measure measure = has_pauses && is_filled(key) ? Measure::kInside : Measure::kWhole;
    const bool takes_median = has_pauses && measure == Measure::kWhole;
    const auto batches_of = [&](const Periods& periods, size_t most) {
      if (!takes_median) return periods.batch_means(most, measure);
      const std::vector<double> all = periods.batch_means(kEveryPeriod);
      const size_t batches = std::clamp<size_t>(all.size() / 3, 1, most);
      std::vector<double> medians;
      medians.reserve(batches);
      for (size_t batch = 0; batch < batches; ++batch) {
        medians.push_back(median_of({all.data() + all.size() * batch / batches,
                                     all.data() + all.size() * (batch + 1) / batches}));
      }
      return medians;
    };
    const auto of_each_run = [&](const Profile& side, const auto& figure) {
      return list_of<double>(side.runs,
                             [&](const Run& run) { return figure(run.loops.at(key).periods); });
    };
    const auto period = [&](const Periods& periods) { return batches_of(periods, 1)[0]; };
    const auto steps = [](const Periods& periods) { return real(periods.calls()); };

    const Loop& old = old_loop(key);
    const Loop& now = new_loop(key);
    const size_t batches = std::min(batches_of(old.periods, kBatches).size(),
                                    batches_of(now.periods, kBatches).size());
    const std::vector<double> old_means = batches_of(old.periods, batches);
    const std::vector<double> new_means = batches_of(now.periods, batches);
    const double batch_noise_ns =
        (are_whole ? noise_of_paired_means : noise_of_means)(old_means, new_means);
    const double base_ns = period(old.periods);
    const double noise_ns =
        std::min(std::hypot(batch_noise_ns, kRunToRun * base_ns),
                 most_noise_ns(base_ns * steps(old.periods)) / steps(old.periods));
    StepChange change{
        now.name,
        key.first.is_annotation,
        mean_of(of_each_run(before_, steps)),
        mean_of(of_each_run(after_, steps)),
        now.calls < old.calls,
        change_of_runs(of_each_run(before_, period), of_each_run(after_, period), noise_ns),
        batch_noise_ns,
        upward_noise_of_paired_means(old_means, new_means)};

    // Where no run is nearly steady, the slow parts are the program's own.
    constexpr double kNearlySteady = 0.15;
    const auto shares = list_of<double>(
        runs_, [&](const Run* run) { return share_of_slow_phases(run->loops.at(key).periods); });
    if (are_whole && std::ranges::min(shares) < kNearlySteady && std::ranges::max(shares) < 1) {
      const auto lost = [](const Periods& periods) {
        return share_of_slow_phases(periods) * periods.sum_ns();
      };
      change.slow_phases_before = of_each_run(before_, lost);
      change.slow_phases_after = of_each_run(after_, lost);
    }
    return change;
  }

  const Profile& before_;
  const Profile& after_;
  Runs runs_;
  std::vector<const Loop::Key*> keys_;  // that could be the step, best first
};

// A profiler's marks need no search, and may be too few to show their noise.
StepChange compare_marked_steps(const Profile& before, const Profile& after) {
  const MarkedSteps& old = before.runs[0].steps;
  const MarkedSteps& now = after.runs[0].steps;
  const bool is_few = std::min(old.lengths_ns.size(), now.lengths_ns.size()) < kFewestSteps;
  const auto noise_of =
      old.lengths_ns.size() == now.lengths_ns.size() ? noise_of_paired_means : noise_of_means;
  const double scatter_ns = is_few ? 0 : noise_of(old.lengths_ns, now.lengths_ns);
  const double count = real(old.lengths_ns.size());
  const double noise_ns =
      std::min(std::hypot(scatter_ns, (is_few ? kNoiseWithoutSteps : kRunToRun) * old.mean_ns),
               most_noise_ns(old.mean_ns * count) / count);
  const auto periods = [](const Profile& side) {
    return list_of<double>(side.runs, [](const Run& run) { return run.steps.mean_ns; });
  };
  const auto steps = [](const Profile& side) {
    return side.per_run(
        sum_of(side.runs, [](const Run& run) { return run.steps.lengths_ns.size(); }));
  };
  StepChange change{now.name,
                    true,
                    steps(before),
                    steps(after),
                    now.count < old.count,
                    change_of_runs(periods(before), periods(after), noise_ns),
                    scatter_ns,
                    scatter_ns};
  if (is_few && change.period.basis == Basis::kSum) change.period.basis = Basis::kFewCalls;
  change.is_marked = true;
  return change;
}

}  // namespace

std::optional<StepChange> compare_steps(const Profile& before, const Profile& after) {
  const auto has_marks = [](const Run& run) { return run.steps.count != 0; };
  if (std::ranges::all_of(before.runs, has_marks) && std::ranges::all_of(after.runs, has_marks))
    return compare_marked_steps(before, after);
  return StepFinder(before, after).find();
}

}  // namespace furrow::analysis::diff
