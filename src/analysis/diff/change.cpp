#include "analysis/diff/change.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "analysis/arithmetic.h"

namespace furrow::analysis::diff {
namespace {

constexpr uint64_t kFewestCalls = 4;
constexpr double kCallJitterNs = 60;  // caches, the layout of code, and the recorder itself
constexpr double kFewCallsShare = 0.1;

double count_of(std::span<const double> values) { return real(values.size()); }

double variance_of(std::span<const double> values) {
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return squares / std::max(count_of(values) - 1, 1.0);
}

// The 97.5th percentile of Student's t.
double t_for(double degrees) {
  constexpr std::array kFirst = {12.71, 4.30, 3.18, 2.78, 2.57, 2.45};
  const size_t whole = std::max<size_t>(static_cast<size_t>(std::lround(degrees)), 1);
  return whole <= kFirst.size() ? kFirst[whole - 1] : 1.96 + 2.4 / (degrees - 1);
}

const Calls::Sums& sums_of(const Calls& calls, Time time) {
  return time == Time::kSelf ? calls.self() : calls.total();
}

double mean_call_ns(const Calls& calls, Time time) {
  return real(sums_of(calls, time).ns) / real(calls.count());
}

// The standard deviation of a call's time.
double scatter_ns(const Calls& calls, Time time) {
  const double mean = mean_call_ns(calls, time);
  return std::sqrt(std::max(sums_of(calls, time).squares / real(calls.count()) - mean * mean, 0.0));
}

double median_call_ns(const Calls& calls, Time time) {
  const auto figure = time == Time::kSelf ? &Calls::Call::self_ns : &Calls::Call::total_ns;
  return median_of(list_of<double>(calls.sample(), figure));
}

}  // namespace

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / count_of(values);
}

double median_of(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

double noise_of_means(std::span<const double> before, std::span<const double> after) {
  if (before.size() < after.size()) std::swap(before, after);
  const double one = variance_of(before) / count_of(before);
  if (after.size() == 1) return t_for(count_of(before) - 1) * std::sqrt(one + variance_of(before));
  const double other = variance_of(after) / count_of(after);
  if (one + other == 0) return 0;
  const double degrees =
      (one + other) * (one + other) /
      (one * one / (count_of(before) - 1) + other * other / (count_of(after) - 1));
  return t_for(degrees) * std::sqrt(one + other);
}

double noise_of_paired_means(std::span<const double> before, std::span<const double> after) {
  const double ratio = mean_of(after) / std::max(mean_of(before), 1.0);
  std::vector<double> residuals;
  residuals.reserve(before.size());
  for (size_t at = 0; at < before.size(); ++at) residuals.push_back(after[at] - ratio * before[at]);
  return t_for(count_of(before) - 1) * std::sqrt(variance_of(residuals) / count_of(before));
}

double upward_noise_of_paired_means(std::span<const double> before, std::span<const double> after) {
  std::vector<double> ratios;
  ratios.reserve(before.size());
  for (size_t at = 0; at < before.size(); ++at)
    ratios.push_back(after[at] / std::max(before[at], 1.0));
  const double usual = median_of(ratios);
  double squares = 0;
  for (size_t at = 0; at < before.size(); ++at)
    squares += std::pow(std::max(usual * before[at] - after[at], 0.0), 2);
  const double variance = 2 * squares / std::max(count_of(before) - 1, 1.0);
  return t_for(count_of(before) - 1) * std::sqrt(variance / count_of(before));
}

Change change_of_runs(std::span<const double> before, std::span<const double> after,
                      double single_noise_ns) {
  constexpr size_t kEnoughRuns = 5;
  constexpr double kLeastShare = 0.005;  // a few runs can agree by chance
  const size_t runs = before.size() + after.size();
  const double base_ns = mean_of(before);
  const double least_ns = runs < kEnoughRuns ? single_noise_ns : kLeastShare * base_ns;
  return {base_ns, 0, mean_of(after) - base_ns, std::max(noise_of_means(before, after), least_ns),
          runs > 2 ? Basis::kRuns : Basis::kSum};
}

double most_noise_ns(double base_ns) {
  constexpr double kStallNs = 25e6;  // a few of the scheduler's turns
  return base_ns / 2 + kStallNs;
}

Change change_between(ScaledCalls before, ScaledCalls after, Time time) {
  const double old_count = before.scale * real(before.calls.count());
  const double new_count = after.scale * real(after.calls.count());
  const double old_ns = mean_call_ns(before.calls, time);
  const double new_ns = mean_call_ns(after.calls, time);
  const bool is_few = std::min(old_count, new_count) < kFewestCalls;

  // Calls that differ by design scatter alike in both runs, while a stall is in one alone.
  const double old_scatter = scatter_ns(before.calls, time) * new_ns / std::max(old_ns, 1.0);
  const double new_scatter = scatter_ns(after.calls, time);
  const double scatter =
      std::hypot(2 * (new_scatter - old_scatter), std::min(old_scatter, new_scatter) / 2);
  const double fewest = real(std::min(before.calls.count(), after.calls.count()));
  const double noise_ns = new_count * std::max({(is_few ? kFewCallsShare : kRunToRun) * old_ns,
                                                kCallJitterNs, scatter / std::sqrt(fewest)});
  return {old_count * old_ns, (new_count - old_count) * old_ns, new_count * (new_ns - old_ns),
          std::min(noise_ns, most_noise_ns(old_count * old_ns)),
          is_few ? Basis::kFewCalls : Basis::kSum};
}

bool is_in_tail(const Calls& before, const Calls& after, Time time) {
  const double of_mean = mean_call_ns(after, time) / std::max(mean_call_ns(before, time), 1.0) - 1;
  const double of_median =
      median_call_ns(after, time) / std::max(median_call_ns(before, time), 1.0) - 1;
  return (of_mean > 0 ? of_median : -of_median) < std::abs(of_mean) / 3;
}

}  // namespace furrow::analysis::diff
