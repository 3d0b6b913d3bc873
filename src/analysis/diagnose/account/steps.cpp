#include "analysis/diagnose/account/steps.h"

#include <fmt/core.h>

#include <array>
#include <ranges>
#include <span>

#include "analysis/diagnose/stages.h"
#include "base/units.h"

namespace furrow::analysis {
namespace {

uint64_t spread_of(const Durations& durations) {
  return durations.percentile(75) - durations.percentile(25);
}

// It must go on steadily, for much of its thread's life.
bool can_be_step(const PeriodStatistics& periods, Role role, uint64_t life_ns) {
  const Durations& durations = periods.durations();
  if (periods.starts() < kFewestSteps || durations.total() < life_ns / kStepsCoverOneIn)
    return false;
  // One that runs a few times in each step has a few short periods and then a long one.
  const bool is_steady = durations.percentile(75) <= 2 * durations.percentile(25) &&
                         durations.percentile(50) >= durations.mean() / 2;
  const bool fills_its_periods = periods.total_ns() >= durations.total() / 10 * 9;
  // A runtime's first call can be long enough to fill them all by itself.
  const bool is_one_call = is_api_call(role) && durations.max() > durations.total() / 2;
  return is_steady || (fills_its_periods && !is_one_call);
}

std::vector<Step::Point> series_of(const PeriodStatistics& periods) {
  const auto& points = periods.points();
  const PeriodStatistics::Period end{periods.durations().count(),
                                     points[0].start_ns + periods.durations().total(), 0};
  std::vector<Step::Point> series;
  for (size_t at = 0; at < points.size(); ++at) {
    const PeriodStatistics::Period& next = at + 1 < points.size() ? points[at + 1] : end;
    const uint64_t count = next.index - points[at].index;
    series.push_back({points[at].index + 1, count, points[at].start_ns,
                      (next.start_ns - points[at].start_ns) / count, points[at].ns});
  }
  return series;
}

uint64_t median_of(std::span<const Step::Point> points) {
  auto means = list_of<uint64_t>(points, &Step::Point::mean_ns);
  std::ranges::sort(means);
  return means[(means.size() - 1) / 2];
}

// Each is judged beside its neighbours, so that drift does not make outliers of all late steps.
// `first` is what the index of a period lacks to be the step's.
std::vector<Step::Outlier> outliers_of(const std::vector<PeriodStatistics::Period>& longest,
                                       uint64_t first, const Durations& durations,
                                       std::span<const Step::Point> series) {
  constexpr size_t kNeighbours = 10;
  std::vector<Step::Outlier> outliers;
  for (const PeriodStatistics::Period& period : longest) {
    const auto at = static_cast<size_t>(
        std::ranges::lower_bound(series, period.index + first, {}, &Step::Point::index) -
        series.begin());
    const size_t from = saturating_sub(at, kNeighbours);
    const uint64_t usual =
        median_of(series.subspan(from, std::min(series.size(), at + kNeighbours + 1) - from));
    if (period.ns >= usual + std::max({usual / 2, 3 * spread_of(durations),
                                       durations.total() / 1000, uint64_t{1}})) {
      outliers.push_back({period.index + first, period.start_ns, period.ns});
    }
  }
  return outliers;
}

// The medians of five parts of the run must go one way.
std::optional<Step::Drift> drift_of(std::span<const Step::Point> series) {
  constexpr size_t kParts = 5;
  if (series.size() < 4 * kParts) return std::nullopt;
  std::array<uint64_t, kParts> medians{};
  for (size_t part = 0; part < kParts; ++part) {
    const size_t from = part * series.size() / kParts;
    medians[part] = median_of(series.subspan(from, (part + 1) * series.size() / kParts - from));
  }
  const Step::Drift drift{medians.front(), medians.back()};
  const auto [least, most] = std::minmax(drift.first_ns, drift.last_ns);
  if (least == 0 || most - least < least / 10) return std::nullopt;
  if (drift.last_ns < drift.first_ns) std::ranges::reverse(medians);
  const uint64_t wobble = (most - least) / 10;
  for (size_t part = 1; part < kParts; ++part) {
    if (medians[part] + wobble < medians[part - 1]) return std::nullopt;
  }
  return drift;
}

// The greatest number of steps of which most outliers lie a multiple apart, or 0.
uint64_t period_of(const std::vector<Step::Outlier>& outliers) {
  constexpr size_t kLeastToTell = 5;
  uint64_t best = 0;
  for (const Step::Outlier& one : outliers) {
    for (const Step::Outlier& other : outliers) {
      if (other.index < one.index + std::max<uint64_t>(best + 1, 4)) continue;
      const uint64_t period = other.index - one.index;
      const auto fitting = static_cast<size_t>(
          std::ranges::count(outliers, one.index % period,
                             [period](const auto& each) { return each.index % period; }));
      if (fitting >= kLeastToTell && 3 * fitting >= 2 * outliers.size()) best = period;
    }
  }
  return best;
}

Step described(Step step, const PeriodStatistics& periods, uint64_t origin_ns) {
  step.count = periods.durations().count();
  step.median_ns = periods.durations().percentile(50);
  step.series = series_of(periods);
  step.outliers = outliers_of(periods.longest(), 1, periods.durations(), step.series);
  step.drift = drift_of(step.series);
  step.remarks = remarks_on(step, periods.durations(), origin_ns);
  return step;
}

void find_marked_step(Accounts& accounts, const trace::Filter& asked, uint64_t origin_ns) {
  for (auto& [thread, marks] : std::exchange(accounts.marked_steps, {})) {
    marks.durations.settle();
    if (!asked.keeps(*thread) || !is_chosen(asked, marks.name)) continue;
    StepCandidate marked{marks.durations.total(), step_of(marks, thread)};
    marked.step.is_marked = true;
    marked.step.remarks = remarks_on(marked.step, marks.durations, origin_ns);
    if (!accounts.step || marked.beats(*accounts.step)) accounts.step = std::move(marked);
  }
}

}  // namespace

Step step_of(const MarkedSteps& marks, const trace::Thread* thread) {
  Step step;
  step.name = marks.name->text;
  step.thread = thread;
  step.count = marks.durations.count();
  for (const MarkedSteps::Point& point : marks.series.points())
    step.series.push_back(
        {point.index, point.count, point.start_ns, point.total_ns / point.count, point.max_ns});
  step.median_ns =
      step.series.size() == step.count ? median_of(step.series) : marks.durations.percentile(50);
  if (step.count >= kFewestSteps)
    step.outliers = outliers_of(marks.longest, 0, marks.durations, step.series);
  step.drift = drift_of(step.series);
  return step;
}

std::vector<std::string> remarks_on(const Step& step, const Durations& durations,
                                    uint64_t origin_ns) {
  constexpr size_t kNamed = 3;
  std::vector<std::string> remarks;
  for (const Step::Outlier& outlier : step.outliers | std::views::take(kNamed)) {
    remarks.push_back(fmt::format(
        "Step {}, at {}, took {}, which is {:.1f} times the median.", readable_count(outlier.index),
        readable_duration(outlier.start_ns - origin_ns), readable_duration(outlier.duration_ns),
        ratio(outlier.duration_ns, step.median_ns)));
    if (!outlier.cause.empty())
      remarks.back() +=
          fmt::format(" Of that, {} is {}.", readable_duration(outlier.cause_ns), outlier.cause);
  }
  if (step.outliers.size() > kNamed) {
    remarks.push_back(
        fmt::format("At least {} steps are slow in all, and 1 in 100 takes {} or more.",
                    step.outliers.size(), readable_duration(durations.percentile(99))));
  }
  if (const uint64_t period = period_of(step.outliers)) {
    remarks.push_back(
        fmt::format("Most slow steps lie a multiple of {} steps apart{}.", readable_count(period),
                    step.training ? "" : ", which points to periodic work such as output"));
  }
  if (step.drift) {
    remarks.push_back(fmt::format(
        "Steps drift from {} in the first fifth of the run to {} in the last ({:+.0f}%).",
        readable_duration(step.drift->first_ns), readable_duration(step.drift->last_ns),
        100 * step.drift->change()));
  }
  return remarks;
}

void find_step(Accounts& accounts, const trace::Filter& asked, uint64_t origin_ns) {
  find_marked_step(accounts, asked, origin_ns);
  if (accounts.step) accounts.periods.clear();
  Step step;
  const PeriodStatistics* best = nullptr;
  for (auto& [thread, by_name] : accounts.periods) {
    uint64_t life_ns = accounts.threads[thread].life.length();
    if (const auto rank = accounts.job.ranks.find(thread->process->index);
        rank != accounts.job.ranks.end())
      life_ns = std::min(life_ns, rank->second.outside_ns() + rank->second.calls_ns);
    for (auto& [name, periods] : by_name) {
      periods.settle();
      if (!can_be_step(periods, name->role, life_ns) || !is_chosen(asked, name)) continue;
      if (best != nullptr &&
          std::pair(periods.total_ns(), step.name) <= std::pair(best->total_ns(), name->text))
        continue;
      best = &periods;
      step.name = name->text;
      step.thread = thread;
    }
  }
  if (best != nullptr)
    accounts.step = {best->total_ns(), described(std::move(step), *best, origin_ns)};
  accounts.periods.clear();
}

}  // namespace furrow::analysis
