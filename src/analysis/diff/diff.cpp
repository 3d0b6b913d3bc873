#include "analysis/diff/diff.h"

#include <algorithm>
#include <tuple>

#include "analysis/diff/unrest.h"
#include "analysis/diff/warnings.h"

namespace furrow::analysis::diff {
namespace {

// A change matters from this share of the run on. That also keeps down the number of ranges that
// could pass for changed by chance, however many there are.
constexpr double kLeastShareOfRun = 0.005;
constexpr double kLeastNs = 0.5e6;

double self_ns_of(const Entry* entry) {
  return entry == nullptr ? 0 : static_cast<double>(entry->calls.self().ns);
}

Verdict direction_of(const Change& change) {
  return change.ns() > 0 ? Verdict::kSlower : Verdict::kFaster;
}

Cause cause_of(const Change& change) {
  const double by_call = std::abs(change.by_call_ns);
  if (change.by_count_ns == 0) return change.basis == Basis::kSum ? Cause::kTail : Cause::kCall;
  if (by_call <= change.noise_ns) return Cause::kCount;
  return std::abs(change.by_count_ns) < by_call / 10 ? Cause::kCall : Cause::kBoth;
}

// About how many threads are in the range at once, which turns its time into the run's.
double width_in(const Profile& profile, const Entry& entry) {
  const double busy_threads = static_cast<double>(profile.self_ns) /
                              static_cast<double>(std::max<uint64_t>(profile.duration_ns, 1));
  return std::min(entry.calls.threads(), std::max(std::ceil(busy_threads), 1.0));
}

// The run's length without its waits, which a busy machine can make most of it.
double working_length_of(const Profile& profile) {
  auto ns = static_cast<double>(profile.outside_ns);
  for (const Entry& entry : profile.entries) {
    if (entry.kind->is_wait || entry.is_pooled) continue;  // a pool's members are here too
    ns += self_ns_of(&entry) / width_in(profile, entry);
  }
  return std::min(ns, static_cast<double>(profile.duration_ns));
}

class Judge {
 public:
  Judge(Comparison& comparison, const std::vector<Pair>& pairs)
      : comparison_(comparison),
        unrest_(pairs),
        run_ns_(
            std::min(working_length_of(comparison.before), working_length_of(comparison.after))) {}

  void judge_range(RangeChange& range) const {
    const double least_ns = std::max(kLeastShareOfRun * run_ns_ * width_of(range), kLeastNs);
    if (!range.is_matched()) {
      const Calls& calls = range.entry().calls;
      const bool is_new = range.before == nullptr;
      const auto whole = [&](uint64_t sum) {
        const auto ns = static_cast<double>(sum);
        return Change{is_new ? 0 : ns, is_new ? ns : -ns, 0, 0, Basis::kSum};
      };
      range.self = whole(calls.self().ns);
      range.total = whole(calls.total().ns);
      range.verdict = is_new ? Verdict::kAdded : Verdict::kRemoved;
      range.matters = std::abs(range.self.ns()) >= least_ns;
      return;
    }
    const Calls& before = range.before->calls;
    const Calls& after = range.after->calls;
    const bool is_leaf =
        before.self().ns == before.total().ns && after.self().ns == after.total().ns;
    const Unrest unrest = unrest_.without(range);
    range.self = change_between(before, after, Time::kSelf, unrest);
    const Unrest gathered{unrest.before, unrest.after, true};
    range.total = is_leaf ? range.self : change_between(before, after, Time::kTotal, gathered);
    if (range.entry().kind->is_wait) {
      // A wait is the small difference of two long times, and has the noise of those.
      for (Change* change : {&range.self, &range.total}) {
        change->noise_ns += kRunToRun * run_ns_ * width_of(range);
      }
    }
    const auto counts = [&](const Change& change) {
      return change.is_beyond_noise() && std::abs(change.ns()) >= least_ns;
    };
    range.matters = counts(range.self) || counts(range.total);
    if (!range.matters) return;
    range.is_inside = !counts(range.self);
    range.cause = cause_of(range.change());
    if (range.is_inside && range.cause != Cause::kCount) range.cause = Cause::kChildren;
    range.verdict = direction_of(range.change());
  }

  // The run's length is a single measurement, and shows only a large change. The sum of what the
  // ranges show is much finer, and includes those that are each too small to matter.
  void judge_run() const {
    constexpr double kFairlySteady = 0.15;
    Change run{.basis = Basis::kTypical};
    // The time outside ranges, and in those that have too few calls to be judged one by one.
    auto rest_before_ns = static_cast<double>(comparison_.before.outside_ns);
    auto rest_after_ns = static_cast<double>(comparison_.after.outside_ns);
    double unmatched_ns = 0;
    double noise_ns = 0;
    double doubt_ns = 0;  // from ranges that make the sum truer, but cannot make it count
    for (const RangeChange& range : comparison_.ranges) {
      const double weight = 1 / width_of(range);
      const Change& self = range.self;
      const bool is_wait = range.entry().kind->is_wait;
      if (self.basis == Basis::kFewCalls && !self.is_beyond_noise() && !is_wait) {
        rest_before_ns += weight * self_ns_of(range.before);
        rest_after_ns += weight * self_ns_of(range.after);
        continue;
      }
      run.base_ns += weight * self.base_ns;
      if (is_wait) continue;
      if (!range.is_matched()) {
        unmatched_ns +=
            std::copysign(weight * undisturbed_ns(range.entry().calls, Time::kSelf), self.ns());
      } else if (self.is_beyond_noise() || self.noise_ns < kFairlySteady * self.base_ns) {
        if (self.is_beyond_noise()) {
          noise_ns = std::hypot(noise_ns, weight * self.noise_ns);
        } else {
          doubt_ns += weight * std::abs(self.ns());
        }
        run.by_count_ns += weight * self.by_count_ns;
        run.by_call_ns += weight * self.by_call_ns;
      }
    }
    const Unrest unrest = unrest_.of_all();
    Change rest = single_change(rest_before_ns, rest_after_ns, unrest);
    // Threads start and end here, and each time wait their turn, however short the rest is.
    constexpr double kTurnsShare = 0.15;
    rest.noise_ns += kTurnsShare * std::min(std::max(unrest.before, unrest.after), 1.0) *
                     static_cast<double>(
                         std::max(comparison_.before.duration_ns, comparison_.after.duration_ns));
    if (rest.is_beyond_noise()) {
      run.by_count_ns += unmatched_ns;
      run.by_call_ns += rest.ns();
      noise_ns = std::hypot(noise_ns, rest.noise_ns);
    } else {
      // A new range around old work is no new work: as much time has gone from the rest.
      run.by_count_ns += std::clamp(unmatched_ns + rest.ns(), std::min(unmatched_ns, 0.0),
                                    std::max(unmatched_ns, 0.0));
    }
    run.by_call_ns += change_by_waiting(run.ns());
    run.base_ns += rest.base_ns;
    run.noise_ns = std::max(
        {kRunToRun * run.base_ns, kRunToRun * run.base_ns / 2 + doubt_ns, noise_ns, kLeastNs});
    comparison_.run = run;
    comparison_.unrest = unrest;
    if (run.is_beyond_noise()) comparison_.verdict = direction_of(run);
  }

 private:
  // The same work takes longer if it is shared less evenly. Waits are too noisy to tell that alone,
  // so they count as far as the teams around them changed too, and the work does not explain that.
  [[nodiscard]] double change_by_waiting(double by_work_ns) const {
    double waits_ns = 0;
    double teams_ns = 0;
    for (const RangeChange& range : comparison_.ranges) {
      const Kind& kind = *range.entry().kind;
      if (kind.is_wait) {
        waits_ns += (self_ns_of(range.after) - self_ns_of(range.before)) / width_of(range);
      } else if (kind.is_member && range.is_matched() && range.total.is_beyond_noise()) {
        teams_ns += range.total.ns() / width_of(range);
      }
    }
    const auto [least, most] = std::minmax({waits_ns, teams_ns, teams_ns - by_work_ns});
    return std::clamp(0.0, least, most);  // the smallest of them, if they agree in sign
  }

  [[nodiscard]] double width_of(const RangeChange& range) const {
    return width_in(range.after != nullptr ? comparison_.after : comparison_.before, range.entry());
  }

  Comparison& comparison_;
  UnrestGauge unrest_;
  double run_ns_;
};

// A wait is an effect. If nothing else changed, time has only moved between waits and idling.
void dismiss_lone_waits(std::vector<RangeChange>& ranges) {
  const auto is_work = [](const RangeChange& range) {
    return range.matters && !range.entry().kind->is_wait;
  };
  if (std::ranges::any_of(ranges, is_work)) return;
  for (RangeChange& range : ranges) {
    range.matters = range.is_inside = false;
    range.cause = Cause::kNone;
    if (range.is_matched()) range.verdict = Verdict::kSame;
  }
}

std::pair<int, double> rank_of(const RangeChange& range) {
  if (range.verdict == Verdict::kSame) {
    return {3, -std::max(self_ns_of(range.before), self_ns_of(range.after))};
  }
  const int tier = range.is_inside || range.entry().kind->is_wait ? 1 : 0;
  return {range.matters ? tier : 2, -std::abs(range.change().ns())};
}

bool comes_before(const RangeChange& left, const RangeChange& right) {
  if (const auto order = rank_of(left) <=> rank_of(right); order != 0) return order < 0;
  return std::tie(left.entry().name, *left.entry().kind) <
         std::tie(right.entry().name, *right.entry().kind);
}

// By how much the range as a whole is slower. Time that only moved out of its children is no loss.
double slowdown_percent(const RangeChange& range) {
  if (!range.matters || !range.is_matched() || range.entry().kind->is_wait) return 0;
  if (range.total.is_beyond_noise()) return range.total.percent();
  const bool total_may_hide_it = range.self.ns() <= range.total.ns() + range.total.noise_ns;
  return total_may_hide_it ? range.total.percent_of_base(range.self.ns()) : 0;
}

double usual_noise_percent(const std::vector<RangeChange>& ranges) {
  std::vector<std::pair<double, double>> noises;  // and their weights
  double all_ns = 0;
  for (const RangeChange& range : ranges) {
    if (!range.is_matched() || range.entry().kind->is_wait) continue;
    noises.emplace_back(range.self.percent_of_base(range.self.noise_ns), range.self.base_ns);
    all_ns += range.self.base_ns;
  }
  std::ranges::sort(noises);
  double seen_ns = 0;
  for (const auto& [percent, ns] : noises) {
    seen_ns += ns;
    if (seen_ns >= 0.75 * all_ns) return percent;
  }
  return 0;
}

}  // namespace

bool Comparison::is_reliable() const { return std::ranges::none_of(warnings, &Warning::spoils); }

Comparison compare(Profile before, Profile after) {
  Comparison comparison{std::move(before), std::move(after)};
  const std::vector<Pair> pairs = match(comparison.before, comparison.after);
  comparison.ranges.reserve(pairs.size());
  for (const Pair& pair : pairs) comparison.ranges.push_back({pair});

  const Judge judge(comparison, pairs);
  for (RangeChange& range : comparison.ranges) judge.judge_range(range);
  judge.judge_run();
  dismiss_lone_waits(comparison.ranges);
  std::ranges::sort(comparison.ranges, comes_before);
  comparison.warnings = warnings_on(comparison);
  return comparison;
}

Gate apply_gate(const Comparison& comparison, double limit_percent) {
  Gate gate;
  gate.limit_percent = limit_percent;
  gate.run_is_over =
      comparison.verdict == Verdict::kSlower && comparison.run.percent() > limit_percent;
  for (const RangeChange& range : comparison.ranges) {
    const double percent = slowdown_percent(range);
    if (percent > limit_percent) gate.offenders.push_back({&range, percent});
  }
  gate.noise_percent = usual_noise_percent(comparison.ranges);
  gate.passed = comparison.is_reliable() && !gate.run_is_over && gate.offenders.empty();
  return gate;
}

}  // namespace furrow::analysis::diff
