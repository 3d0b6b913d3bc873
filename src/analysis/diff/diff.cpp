#include "analysis/diff/diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "analysis/device_work.h"
#include "base/text.h"

namespace furrow::analysis::diff {
namespace {

constexpr double kLeastNs = 0.5e6;

double self_ns_of(const Entry* entry) {
  return entry == nullptr ? 0 : real(entry->calls.self().ns);
}

Cause cause_of(const RangeChange& range) {
  const Change& change = range.change();
  const double by_call = std::abs(change.by_call_ns);
  if (by_call <= change.noise_ns) return Cause::kCount;
  if (range.is_inside) return Cause::kChildren;
  if (std::abs(change.by_count_ns) >= by_call / 10) return Cause::kBoth;
  return is_in_tail(range.before->calls, range.after->calls, Time::kSelf) ? Cause::kTail
                                                                          : Cause::kCall;
}

// About how many threads are in the range at once, which turns its time into the run's.
double width_in(const Profile& profile, const Entry* entry) {
  if (entry == nullptr) return 1;
  const double busy_threads =
      profile.per_run(profile.self_ns) / std::max(profile.mean(&Run::duration_ns), 1.0);
  return std::min(entry->calls.threads(), std::max(std::ceil(busy_threads), 1.0));
}

class Explainer {
 public:
  explicit Explainer(const Comparison& comparison)
      : before_(comparison.before),
        after_(comparison.after),
        timing_(comparison.timing),
        run_ns_(std::min(before_.mean(&Run::duration_ns), after_.mean(&Run::duration_ns))) {
    if (timing_.judged_by == Metric::kStep && timing_.step) {
      steps_ = timing_.step->steps_after;
      coverage_ = steps_ / timing_.step->steps_before;
    }
  }

  [[nodiscard]] RangeChange explain(const Pair& pair) const {
    RangeChange range{pair};
    range.coverage = coverage_of(pair);
    const double old_scale = before_.per_run(1) * range.coverage;
    const double new_scale = after_.per_run(1);
    const auto change_in = [&](Time time) {
      if (pair.is_matched()) {
        return change_between({pair.before->calls, old_scale}, {pair.after->calls, new_scale},
                              time);
      }
      const Calls& calls = pair.entry().calls;
      const double ns = real((time == Time::kSelf ? calls.self() : calls.total()).ns);
      return pair.before == nullptr ? Change{0, new_scale * ns, 0, 0, Basis::kSum}
                                    : Change{old_scale * ns, -old_scale * ns, 0, 0, Basis::kSum};
    };
    range.self = change_in(Time::kSelf);
    range.total = change_in(Time::kTotal);
    range.per_thread_ns = new_scale * self_ns_of(pair.after) / width_in(after_, pair.after) -
                          old_scale * self_ns_of(pair.before) / width_in(before_, pair.before);

    const double width = std::max(width_in(before_, pair.before), width_in(after_, pair.after));
    const double least_ns = std::max(kLeastShareOfRun * run_ns_ * width, kLeastNs);
    const auto counts = [&](const Change& change) {
      return change.is_beyond_noise() && std::abs(change.ns()) >= least_ns;
    };
    if (!pair.is_matched()) {
      range.verdict = pair.before == nullptr ? Verdict::kAdded : Verdict::kRemoved;
      if (is_beside_steps(pair)) {
        range.per_thread_ns = 0;
      } else {
        range.matters = counts(range.self);
      }
      return range;
    }
    if (pair.entry().kind->is_wait) {
      // A wait is the small difference of two long times, and has the noise of those.
      for (Change* change : {&range.self, &range.total})
        change->noise_ns += kRunToRun * run_ns_ * width;
    }
    range.matters = counts(range.self) || counts(range.total);
    if (!range.matters) return range;
    range.is_inside = !counts(range.self);
    range.verdict = (range.is_inside ? range.total : range.self).direction();
    range.cause = cause_of(range);
    return range;
  }

  // Work comes before waits, since a wait is the effect of something else.
  [[nodiscard]] Blame blame(const std::vector<RangeChange>& ranges) const {
    const double change_ns = timing_.change().ns() * std::max(steps_, 1.0);
    if (change_ns == 0) return {};
    for (const bool of_waits : {false, true}) {
      Blame blame;
      double largest = kLeastPart;
      for (const RangeChange& range : ranges) {
        const double part = range.per_thread_ns / change_ns;
        if (range.entry().kind->is_wait != of_waits || part <= largest) continue;
        largest = part;
        blame.range = &range;
      }
      const double outside_ns =
          after_.mean(&Run::outside_ns) - coverage_ * before_.mean(&Run::outside_ns);
      if (!timing_.is_partial && outside_ns / change_ns > largest) return {nullptr, true};
      if (blame.range != nullptr) return blame;
    }
    return {};
  }

  // What makes the samples before cover as much of the run as those after.
  [[nodiscard]] double scale_of_samples() const {
    if (steps_ != 0) return coverage_;
    if (!timing_.is_partial) return 1;
    return after_.mean(&Run::duration_ns) / std::max(before_.mean(&Run::duration_ns), 1.0);
  }

  [[nodiscard]] const FunctionChange* blame(const std::vector<FunctionChange>& functions) const {
    const double change_ns = timing_.change().ns();
    // The program's own first, since the system's time is in theirs too.
    for (const bool is_programs : {true, false}) {
      for (const FunctionChange& row : functions) {
        using enum FunctionChange::Cause;
        if ((row.cause == kCpu || row.cause == kBlocked) && change_ns != 0 &&
            (row.function.layer == trace::Layer::kProgram) == is_programs &&
            row.change().ns() / change_ns > kLeastPart)
          return &row;
      }
    }
    return nullptr;
  }

  // A kernel's name says less than its operator's. A range on the host may only wait for devices,
  // so it keeps the blame only if they explain the lesser part of the change.
  [[nodiscard]] const WorkChange* blame(const DeviceChange& device, const Blame& of_ranges) const {
    const double change_ns = timing_.change().ns();
    if (change_ns == 0 || device.is_per_step != (steps_ != 0)) return nullptr;
    if (of_ranges.range != nullptr && device.all.time.ns() / change_ns < 0.5 &&
        !is_device_work(of_ranges.range->entry().role))
      return nullptr;
    double largest = kLeastPart;
    const WorkChange* found = nullptr;
    for (const WorkChange& row : device.operators) {
      if (row.name.empty() || row.time.ns() / change_ns <= largest) continue;
      largest = row.time.ns() / change_ns;
      found = &row;
    }
    return found;
  }

  // In parts of runs, the step may not show all that got slower: a checkpoint beside a pause, or a
  // thread with too few steps of its own. Returns the largest such range, if together they exceed
  // the limit.
  [[nodiscard]] const RangeChange* loss_beside_step(const std::vector<RangeChange>& ranges,
                                                    double limit_percent) const {
    if (!timing_.is_partial || steps_ == 0 || timing_.step->is_marked) return nullptr;
    const bool has_pauses = after_.runs[0].has_pauses || before_.runs[0].has_pauses;
    const RangeChange* largest = nullptr;
    double largest_ns = 0;
    double lost_ns = 0;
    for (const RangeChange& range : ranges) {
      if (range.entry().kind->is_wait || !(has_pauses || is_beside_steps(range))) continue;
      const bool is_new_work = has_pauses && range.verdict == Verdict::kAdded;
      if (!range.matters && !is_new_work) continue;
      const double ns =
          is_new_work ? range.self.ns() / width_in(after_, range.after) : range.per_thread_ns;
      lost_ns += ns;
      if (ns <= largest_ns) continue;
      largest_ns = ns;
      largest = &range;
    }
    return 100 * lost_ns > limit_percent * steps_ * timing_.change().base_ns ? largest : nullptr;
  }

 private:
  static constexpr double kLeastPart = 0.2;  // of the run's change, for the blame

  // In a comparison by step: whether it is set-up or the like, which one trace may not cover.
  [[nodiscard]] bool is_beside_steps(const Pair& pair) const {
    // A profiler ends with one wait, for all that the host has run ahead in its steps.
    if (steps_ != 0 && timing_.step->is_marked && pair.entry().role == Role::kDeviceWait)
      return false;
    const Profile& side = pair.after != nullptr ? after_ : before_;
    const double steps = pair.after != nullptr ? steps_ : steps_ / coverage_;
    return (timing_.is_partial || coverage_ != 1) &&
           side.per_run(pair.entry().calls.count()) < steps / 4;
  }

  // What makes the calls before cover as many steps as those after.
  [[nodiscard]] double coverage_of(const Pair& pair) const {
    if (!is_beside_steps(pair)) return coverage_;
    if (!pair.is_matched()) return 1;
    return after_.per_run(pair.after->calls.count()) / before_.per_run(pair.before->calls.count());
  }

  const Profile& before_;
  const Profile& after_;
  const Timing& timing_;
  double run_ns_;
  double steps_ = 0;  // after, if the comparison is by step
  double coverage_ = 1;
};

// On another vendor's device every kernel is added or removed, which explains nothing.
void note_replaced_kernels(std::vector<RangeChange>& ranges) {
  constexpr double kLeastCommonShare = 0.25;
  std::array<double, 2> alone_ns{};  // before and after
  double all_ns = 0;
  for (const RangeChange& range : ranges) {
    if (range.entry().role != Role::kKernel) continue;
    const double ns = self_ns_of(range.before) + self_ns_of(range.after);
    all_ns += ns;
    if (!range.is_matched()) alone_ns[range.before == nullptr ? 1 : 0] += ns;
  }
  if (std::ranges::min(alone_ns) == 0 ||
      alone_ns[0] + alone_ns[1] < (1 - kLeastCommonShare) * all_ns)
    return;
  for (RangeChange& range : ranges) {
    if (range.entry().role != Role::kKernel || range.is_matched()) continue;
    range.is_replaced = true;
    range.matters = false;
    range.per_thread_ns = 0;
  }
}

std::pair<int, double> rank_of(const RangeChange& range) {
  if (range.is_replaced) return {4, -std::abs(range.self.ns())};
  if (range.verdict == Verdict::kSame) {
    return {3, -range.self.base_ns - std::max(range.self.ns(), 0.0)};
  }
  const int tier = range.is_inside || range.entry().kind->is_wait ? 1 : 0;
  return {range.matters ? tier : 2, -std::abs(range.change().ns())};
}

bool comes_before(const RangeChange& left, const RangeChange& right) {
  if (const auto order = rank_of(left) <=> rank_of(right); order != 0) return order < 0;
  return std::tie(left.entry().name, *left.entry().kind) <
         std::tie(right.entry().name, *right.entry().kind);
}

}  // namespace

bool Comparison::is_complete() const {
  const auto is_whole = [](const Run& run) { return run.is_complete && run.dropped == 0; };
  return std::ranges::all_of(before.runs, is_whole) && std::ranges::all_of(after.runs, is_whole);
}

const Warning* Comparison::obstacle() const {
  const auto first = std::ranges::find_if(warnings, &Warning::fails_gate);
  return first == warnings.end() ? nullptr : &*first;
}

Comparison compare(Profile before, Profile after, const Options& options) {
  Comparison comparison{std::move(before), std::move(after), options.limit_percent};
  comparison.timing = compare_timing(comparison.before, comparison.after, options);
  comparison.warnings = warnings_on(comparison);

  const Explainer explainer(comparison);
  const std::vector<Pair> pairs = match(comparison.before, comparison.after);
  comparison.ranges.reserve(pairs.size());
  for (const Pair& pair : pairs) comparison.ranges.push_back(explainer.explain(pair));
  const Timing& timing = comparison.timing;
  comparison.device =
      compare_device_time(comparison.before, comparison.after,
                          timing.judged_by == Metric::kStep && timing.step->is_marked);
  if (comparison.device && !comparison.device->operators.empty())
    note_replaced_kernels(comparison.ranges);
  std::ranges::sort(comparison.ranges, comes_before);
  comparison.blame = explainer.blame(comparison.ranges);
  if (comparison.device)
    comparison.blame.launcher = explainer.blame(*comparison.device, comparison.blame);
  comparison.functions =
      compare_functions(comparison.before, comparison.after, explainer.scale_of_samples());
  if (comparison.ranges.empty()) comparison.blame.function = explainer.blame(comparison.functions);
  const RangeChange* beside = explainer.loss_beside_step(comparison.ranges, options.limit_percent);
  if (beside != nullptr && apply_gate(comparison).passed) {
    comparison.warnings.push_back(
        {"beside_step",
         fmt::format("'{}' takes longer, which the step '{}' does not show; compare whole runs, or "
                     "choose the loop with --name",
                     printable(beside->entry().name), printable(comparison.timing.step->name)),
         true});
  }
  return comparison;
}

Gate apply_gate(const Comparison& comparison) {
  Gate gate;
  const Verdict verdict = comparison.verdict();
  gate.run_is_over = verdict == Verdict::kSlower &&
                     comparison.timing.change().percent() > comparison.limit_percent;
  gate.passed = verdict != Verdict::kUnknown && !gate.run_is_over;
  if (!gate.run_is_over) return gate;
  for (const RangeChange& range : comparison.ranges) {
    if (range.matters && range.is_matched() && !range.entry().kind->is_wait &&
        range.total.is_beyond_noise() && range.total.percent() > comparison.limit_percent) {
      gate.offenders.push_back({&range, range.total.percent()});
    }
  }
  return gate;
}

}  // namespace furrow::analysis::diff
