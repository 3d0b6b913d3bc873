// A change in time, and its noise.
//
// Two runs of the same program never take the same time, so a change counts only if it is larger
// than its noise: half the width of a 95% confidence interval. With repeated runs, that is Welch's
// t interval of their times. One run on each side has to show its own noise. Its steps are cut into
// a few batches, since neighbouring steps are not independent, and the batches' means serve as the
// repeats. A range's noise comes from the scatter of its calls. No run can show what differs only
// between runs, such as the layout of memory, so there is a floor for that. There is also a
// ceiling, since one large change adds to the scatter and would otherwise hide itself.
// docs/comparing.md has the figures.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <span>

#include "analysis/diff/calls.h"

namespace furrow::analysis::diff {

// The share by which two runs of one program differ though each is steady in itself.
inline constexpr double kRunToRun = 0.03;
// The same where a run has no steps to show its own noise.
inline constexpr double kNoiseWithoutSteps = 0.05;
// A change matters from this share of the run on. That also keeps down the number of ranges that
// could pass for changed by chance, however many there are.
inline constexpr double kLeastShareOfRun = 0.005;

enum class Verdict : uint8_t { kSame, kSlower, kFaster, kAdded, kRemoved, kUnknown };

// Where the noise comes from.
enum class Basis : uint8_t {
  kSum,       // the scatter of the many times that add up to it
  kFewCalls,  // an assumption, since there are too few to show any
  kRuns,      // the scatter of repeated runs
};

struct Change {
  double base_ns = 0;  // the time before
  double by_count_ns = 0;
  double by_call_ns = 0;
  double noise_ns = 0;
  Basis basis = Basis::kFewCalls;
  // The noise towards a larger change, where that is known to be less. A stall in the run after
  // cannot hide a slowdown.
  double upward_noise_ns = std::numeric_limits<double>::infinity();

  [[nodiscard]] double ns() const { return by_count_ns + by_call_ns; }
  [[nodiscard]] bool is_beyond_noise() const { return std::abs(ns()) > noise_ns; }
  [[nodiscard]] double most_ns() const { return ns() + std::fmin(noise_ns, upward_noise_ns); }
  [[nodiscard]] Verdict direction() const { return ns() > 0 ? Verdict::kSlower : Verdict::kFaster; }
  [[nodiscard]] double percent_of_base(double time) const {
    return 100 * time / std::fmax(base_ns, 1);
  }
  [[nodiscard]] double percent() const { return percent_of_base(ns()); }
};

// These take one value or more.
double mean_of(std::span<const double> values);
double median_of(std::span<const double> values);

// The noise of the difference of two means, by Welch's t. A side with one value is taken to scatter
// as the other does, and with one on both sides it is 0.
double noise_of_means(std::span<const double> before, std::span<const double> after);

// The same for values that belong together in pairs. A pattern that both sides have is no noise.
double noise_of_paired_means(std::span<const double> before, std::span<const double> after);

// The same, from only those pairs in which the value before is the one that stands out.
double upward_noise_of_paired_means(std::span<const double> before, std::span<const double> after);

// The change in a time that was measured once in each run. `single_noise_ns` is for when there are
// too few runs to show their own.
Change change_of_runs(std::span<const double> before, std::span<const double> after,
                      double single_noise_ns);

// No stall is taken to explain more than this, or a large change in one place would hide itself.
double most_noise_ns(double base_ns);

enum class Time : uint8_t { kSelf, kTotal };

// Calls, and the factor that makes their sums comparable with the other side's.
struct ScaledCalls {
  const Calls& calls;
  double scale;
};

Change change_between(ScaledCalls before, ScaledCalls after, Time time);

// Whether the median call changed much less than the mean.
bool is_in_tail(const Calls& before, const Calls& after, Time time);

}  // namespace furrow::analysis::diff
