#include "analysis/ledger/steps.h"

#include <fmt/core.h>

#include <array>
#include <span>

#include "analysis/ledger/efficiency.h"
#include "base/units.h"

namespace furrow::analysis {
namespace {

uint64_t spread_of(const Durations& beats) { return beats.percentile(75) - beats.percentile(25); }

// It must go on steadily, for much of its thread's life.
bool can_be_step(const Rhythm& rhythm, uint64_t life_ns) {
  constexpr uint64_t kLeastSteps = 5;
  const Durations& beats = rhythm.beats();
  if (rhythm.starts() < kLeastSteps || beats.total() < life_ns / 5) return false;
  // One that runs a few times in each step has a few short beats and then a long one.
  const bool is_steady =
      beats.percentile(75) <= 2 * beats.percentile(25) && beats.percentile(50) >= beats.mean() / 2;
  const bool fills_its_beats = rhythm.total_ns() >= beats.total() / 10 * 9;
  return is_steady || fills_its_beats;
}

std::vector<Step::Point> series_of(const Rhythm& rhythm) {
  const auto& points = rhythm.points();
  const Rhythm::Beat end{rhythm.beats().count(), points[0].start_ns + rhythm.beats().total(), 0};
  std::vector<Step::Point> series;
  for (size_t at = 0; at < points.size(); ++at) {
    const Rhythm::Beat& next = at + 1 < points.size() ? points[at + 1] : end;
    const uint64_t count = next.index - points[at].index;
    series.push_back({points[at].index + 1, count, points[at].start_ns,
                      (next.start_ns - points[at].start_ns) / count, points[at].ns});
  }
  return series;
}

uint64_t median_of(std::span<const Step::Point> points) {
  std::vector<uint64_t> means;
  for (const Step::Point& point : points) means.push_back(point.mean_ns);
  std::ranges::sort(means);
  return means[(means.size() - 1) / 2];
}

// Each is judged beside its neighbours, so that drift does not make outliers of all late steps.
std::vector<Step::Outlier> outliers_of(const Rhythm& rhythm, std::span<const Step::Point> series) {
  constexpr size_t kNeighbours = 10;
  const Durations& beats = rhythm.beats();
  std::vector<Step::Outlier> outliers;
  for (const Rhythm::Beat& beat : rhythm.longest()) {
    const auto at = static_cast<size_t>(
        std::ranges::lower_bound(series, beat.index + 1, {}, &Step::Point::index) - series.begin());
    const size_t from = at - std::min(at, kNeighbours);
    const uint64_t usual =
        median_of(series.subspan(from, std::min(series.size(), at + kNeighbours + 1) - from));
    if (beat.ns >=
        usual + std::max({usual / 2, 3 * spread_of(beats), beats.total() / 1000, uint64_t{1}})) {
      outliers.push_back({beat.index + 1, beat.start_ns, beat.ns});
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

std::vector<std::string> remarks_on(const Step& step, const Durations& beats, uint64_t origin_ns) {
  constexpr size_t kNamed = 3;
  std::vector<std::string> remarks;
  for (const Step::Outlier& outlier :
       std::span(step.outliers).first(std::min(step.outliers.size(), kNamed))) {
    remarks.push_back(fmt::format(
        "Step {}, at {}, took {}, which is {:.1f} times the median.", readable_count(outlier.index),
        readable_duration(outlier.start_ns - origin_ns), readable_duration(outlier.duration_ns),
        ratio(outlier.duration_ns, step.median_ns)));
  }
  if (step.outliers.size() > kNamed) {
    remarks.push_back(
        fmt::format("At least {} steps are slow in all, and 1 in 100 takes {} or more.",
                    step.outliers.size(), readable_duration(beats.percentile(99))));
  }
  if (const uint64_t period = period_of(step.outliers)) {
    remarks.push_back(
        fmt::format("Most slow steps lie a multiple of {} steps apart, which points to periodic "
                    "work such as output.",
                    readable_count(period)));
  }
  if (step.drift) {
    remarks.push_back(fmt::format(
        "Steps drift from {} in the first fifth of the run to {} in the last ({:+.0f}%).",
        readable_duration(step.drift->first_ns), readable_duration(step.drift->last_ns),
        100 * step.drift->change()));
  }
  return remarks;
}

}  // namespace

// The best holds most time.
void find_step(Ledger& ledger, const trace::Filter& names, uint64_t origin_ns) {
  Step step;
  const Rhythm* best = nullptr;
  auto rhythms = std::exchange(ledger.rhythms, {});
  for (auto& [thread, by_place] : rhythms) {
    uint64_t life_ns = ledger.threads[thread].life.length();
    if (const auto rank = ledger.job.ranks.find(thread->process->index);
        rank != ledger.job.ranks.end())
      life_ns = std::min(life_ns, rank->second.outside_ns() + rank->second.calls_ns);
    for (auto& [place, rhythm] : by_place) {
      rhythm.settle();
      if (!can_be_step(rhythm, life_ns) || !is_chosen(names, place)) continue;
      if (best != nullptr &&
          std::pair(rhythm.total_ns(), step.name) <= std::pair(best->total_ns(), place->name))
        continue;
      best = &rhythm;
      step.name = place->name;
      step.thread = thread;
    }
  }
  if (best == nullptr) return;

  step.count = best->beats().count();
  step.median_ns = best->beats().percentile(50);
  step.series = series_of(*best);
  step.outliers = outliers_of(*best, step.series);
  step.drift = drift_of(step.series);
  step.remarks = remarks_on(step, best->beats(), origin_ns);
  ledger.step = {best->total_ns(), std::move(step)};
}

}  // namespace furrow::analysis
