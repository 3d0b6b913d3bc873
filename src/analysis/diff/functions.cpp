#include "analysis/diff/functions.h"

#include <map>
#include <set>

#include "analysis/diff/sampled_run.h"
#include "analysis/thread_profile.h"

namespace furrow::analysis::diff {
namespace {

using trace::ThreadState;

// One function's times in one run.
struct FunctionFigures {
  double cpu_self = 0;
  double cpu_total = 0;
  double cpu_own = 0;
  double spinning = 0;
  double blocked_total = 0;
  double blocked_own = 0;
  double idle_total = 0;
  double idle_own = 0;
  double blocked_variance = 0;
  double period = 0;
};

using RunFigures = std::map<Function, FunctionFigures>;

// Calls `add` with the figures of each stack's innermost function of the program's, and its time.
void add_own_times(const CallTree& tree, RunFigures& figures, const auto& add) {
  const std::vector<CallTree::NodeId> owners = tree.owners();
  for (CallTree::NodeId node = 1; node < owners.size(); ++node)
    add(figures[Function::at(tree.place_of(owners[node]))], tree.nodes[node].self);
}

RunFigures figures_of(const SampledRun& run, const Pairing& pairing) {
  // A long wait is one sample, which is uncertain only by the time between two looks at its thread.
  constexpr double kLookNs = 10e6;
  RunFigures figures;
  const CallTree active = run.active.relabelled(std::cref(pairing));
  for (const auto& [function, self, total] : functions_of(active)) {
    figures[function] = {.cpu_self = real(self.cpu_ns()),
                         .cpu_total = real(total.cpu_ns()),
                         .spinning = real(total[ThreadState::kSpinning]),
                         .blocked_total = real(total.blocked_ns()),
                         .period = real(run.period_ns)};
  }
  add_own_times(active, figures, [](FunctionFigures& owner, const StateTimes& times) {
    owner.cpu_own += real(times[ThreadState::kRunning]);
    owner.blocked_own += real(times.blocked_ns());
  });
  const CallTree idle = run.idle.relabelled(std::cref(pairing));
  for (const FunctionTimes& each : functions_of(idle))
    figures[each.function].idle_total = real(each.total.all_ns());
  add_own_times(idle, figures, [](FunctionFigures& owner, const StateTimes& times) {
    owner.idle_own += real(times.all_ns());
  });
  for (const FunctionTimes& each :
       functions_of(run.blocked_samples.relabelled(std::cref(pairing)))) {
    FunctionFigures& of = figures[each.function];
    const double count = real(each.total.all_ns());
    of.blocked_variance = count * std::pow(std::min(of.blocked_total / count, kLookNs), 2);
  }
  return figures;
}

class FunctionJudge {
 public:
  FunctionJudge(const Profile& before, const Profile& after, double scale)
      : scale_(scale),
        run_ns_(std::min(scale * before.mean(&Run::duration_ns), after.mean(&Run::duration_ns))) {
    const Pairing pairing(before, after);
    const auto figures = [&](const SampledRun* run) { return figures_of(*run, pairing); };
    before_ = list_of<RunFigures>(samples_of(before), figures);
    after_ = list_of<RunFigures>(samples_of(after), figures);
  }

  [[nodiscard]] std::set<Function> functions() const {
    std::set<Function> functions;
    for (const std::vector<RunFigures>* side : {&before_, &after_}) {
      for (const RunFigures& run : *side) {
        for (const auto& [function, figures] : run) {
          if (figures.cpu_total + figures.blocked_total != 0) functions.insert(function);
        }
      }
    }
    return functions;
  }

  [[nodiscard]] FunctionChange judge(const Function& function) const {
    const Sides sides{in_runs(before_, function), in_runs(after_, function)};
    FunctionChange row{
        function,
        Pairing::is_pool(function),
        cpu_change(sides, &FunctionFigures::cpu_self),
        cpu_change(sides, &FunctionFigures::cpu_total),
        blocked_change(sides, &FunctionFigures::blocked_total, &FunctionFigures::idle_total),
        cpu_change(sides, &FunctionFigures::cpu_own),
        blocked_change(sides, &FunctionFigures::blocked_own, &FunctionFigures::idle_own)};
    // Of the changes that count, the largest.
    using Cause = FunctionChange::Cause;
    const auto consider = [&](Change FunctionChange::* which, Cause cause) {
      const Change& change = row.*which;
      if (!counts(change)) return;
      if (row.cause != Cause::kNone && std::abs(change.ns()) <= std::abs(row.change().ns())) return;
      row.judged = which;
      row.cause = cause;
      row.verdict = change.direction();
    };
    const double spinning_ns = cpu_change(sides, &FunctionFigures::spinning).ns();
    const bool is_spinning = function.layer != trace::Layer::kProgram &&
                             std::abs(spinning_ns) > std::abs(row.cpu_total.ns()) / 2;
    consider(&FunctionChange::cpu_self, is_spinning ? Cause::kSpinning : Cause::kCpu);
    consider(&FunctionChange::cpu_own, Cause::kCpu);
    consider(&FunctionChange::blocked_own, Cause::kBlocked);
    if (row.cause != Cause::kNone) return row;
    consider(&FunctionChange::cpu_total, Cause::kCallees);
    consider(&FunctionChange::blocked_total, Cause::kCallees);
    return row;
  }

 private:
  using Figure = double FunctionFigures::*;

  struct Sides {
    std::vector<FunctionFigures> before;
    std::vector<FunctionFigures> after;
  };

  static std::vector<FunctionFigures> in_runs(const std::vector<RunFigures>& runs,
                                              const Function& function) {
    return list_of<FunctionFigures>(runs, [&](const RunFigures& run) {
      const auto found = run.find(function);
      return found == run.end() ? FunctionFigures() : found->second;
    });
  }

  [[nodiscard]] bool counts(const Change& change) const {
    return change.is_beyond_noise() && std::abs(change.ns()) >= kLeastShareOfRun * run_ns_;
  }

  // `variance_of` gives that which sampling adds to one run's figure.
  [[nodiscard]] Change change_in(const Sides& sides, Figure figure, const auto& variance_of,
                                 double run_to_run_ns) const {
    constexpr double kDeviations = 3;
    const auto variance_of_mean = [&](const std::vector<FunctionFigures>& runs) {
      return mean_of(list_of<double>(runs, variance_of)) / real(runs.size());
    };
    const double sampling_ns =
        kDeviations *
        std::sqrt(scale_ * scale_ * variance_of_mean(sides.before) + variance_of_mean(sides.after));
    const auto before =
        list_of<double>(sides.before, [&](const auto& run) { return scale_ * (run.*figure); });
    Change change = change_of_runs(
        before, list_of<double>(sides.after, figure),
        std::hypot(sampling_ns, kNoiseWithoutSteps * mean_of(before), run_to_run_ns));
    change.noise_ns = std::max(change.noise_ns, sampling_ns);
    return change;
  }

  [[nodiscard]] Change cpu_change(const Sides& sides, Figure figure) const {
    return change_in(
        sides, figure, [&](const FunctionFigures& run) { return run.*figure * run.period; }, 0);
  }

  [[nodiscard]] Change blocked_change(const Sides& sides, Figure figure, Figure idle) const {
    // A wait is the small difference of two long times, and has the noise of those.
    Change change =
        change_in(sides, figure, &FunctionFigures::blocked_variance, kRunToRun * run_ns_);
    // A thread may be idle on one side only. Time that has merely moved there is no change.
    const double with_idle_ns = change.ns() + mean_of(list_of<double>(sides.after, idle)) -
                                scale_ * mean_of(list_of<double>(sides.before, idle));
    change.by_call_ns =
        std::clamp(with_idle_ns, std::min(change.ns(), 0.0), std::max(change.ns(), 0.0));
    return change;
  }

  double scale_;
  double run_ns_;
  std::vector<RunFigures> before_;
  std::vector<RunFigures> after_;
};

std::pair<int, double> rank_of_function(const FunctionChange& row) {
  using Cause = FunctionChange::Cause;
  if (row.cause == Cause::kNone)
    return {3, -row.cpu_self.base_ns - std::max(row.cpu_self.ns(), 0.0)};
  const int tier = row.cause == Cause::kCallees ? 2 : row.cause == Cause::kSpinning ? 1 : 0;
  return {tier, -std::abs(row.change().ns())};
}

}  // namespace

std::vector<FunctionChange> compare_functions(const Profile& before, const Profile& after,
                                              double scale) {
  if (samples_of(before).empty() || samples_of(after).empty()) return {};
  const trace::Filter& filter = samples_of(after)[0]->filter;
  const FunctionJudge judge(before, after, scale);
  std::vector<FunctionChange> rows;
  for (const Function& function : judge.functions()) {
    if (keeps_function(filter, function.name)) rows.push_back(judge.judge(function));
  }
  std::ranges::stable_sort(rows, {}, rank_of_function);
  return rows;
}

}  // namespace furrow::analysis::diff
