#include "analysis/diff/change.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <span>
#include <vector>

namespace furrow::analysis::diff {
namespace {

constexpr size_t kFewestCalls = 4;
constexpr double kCallJitterNs = 60;    // caches, the layout of code, and the recorder itself
constexpr double kMachineSpeed = 0.07;  // clock rates, and a neighbour on the same core
constexpr double kTeamSpeed = 0.09;     // the same, on the worst of several cores
constexpr double kSumFloor = 0.2;
constexpr double kSingleFloor = 0.4;
constexpr double kStallNs = 25e6;  // a few of the scheduler's turns
constexpr double kLongestStallNs = 500e6;

using Times = std::vector<double>;

// By how much a call is slower, as a share of its time before.
struct Shift {
  double share = 0;
  double noise = 0;
};

double quantile(std::span<const double> times, double share) {
  Times copy(times.begin(), times.end());
  const auto at = copy.begin() + static_cast<ptrdiff_t>(share * static_cast<double>(copy.size()));
  std::ranges::nth_element(copy, at);
  return *at;
}

double mean_of(std::span<const double> times) {
  return std::reduce(times.begin(), times.end()) / static_cast<double>(times.size());
}

std::span<const double> batch_of(const Times& times, size_t batch, size_t batches) {
  return {times.data() + times.size() * batch / batches,
          times.data() + times.size() * (batch + 1) / batches};
}

double gain_of(Unrest unrest) { return unrest.is_gathered ? 3 : 1; }

// The share by which a busier machine may have made one run the slower. Delays show only a part of
// what it does, since it holds up the quick calls too.
double for_rise(Unrest unrest, bool after_is_slower) {
  return 6 * gain_of(unrest) * unrest.rise(after_is_slower);
}

// With what an equally busy one may have done by chance.
double allowance(Unrest unrest, bool after_is_slower) {
  return for_rise(unrest, after_is_slower) +
         gain_of(unrest) * std::min({unrest.before, unrest.after, 0.5});
}

Delay delay_in(std::span<const double> times, double count, double sum) {
  // A range whose calls differ by design would pass for a machine that is all stalls.
  constexpr double kMostStretch = 4;
  const double quick = std::min(count * quantile(times, 0.05), sum);
  return {quick, std::min(sum - quick, kMostStretch * quick)};
}

// A thread whose calls are all longer by the same has more to do, and was not held up. Gives each
// call the time that it would take if the threads had even shares.
void even_out_threads(Times& times, std::span<const Calls::Call> sample) {
  constexpr size_t kFewestOfThread = 8;
  constexpr double kLeastGap = 1.15;
  constexpr double kMostSpreadOfGap = 0.2;
  std::map<uint64_t, Times> by_thread;
  for (size_t at = 0; at < times.size(); ++at) by_thread[sample[at].thread].push_back(times[at]);

  const double quickest = quantile(times, 0.05);
  std::map<uint64_t, double> levels;
  double sum = 0;
  for (const auto& [thread, own] : by_thread) {
    const double quick = quantile(own, 0.05);
    const bool stands_apart =
        own.size() >= kFewestOfThread && quick > kLeastGap * quickest &&
        quantile(own, 0.5) - quick < kMostSpreadOfGap * std::min(quick - quickest, quickest);
    levels[thread] = stands_apart ? quick / quickest : 1;
    sum += levels[thread] * static_cast<double>(own.size());
  }
  const double mean_level = sum / static_cast<double>(times.size());
  for (size_t at = 0; at < times.size(); ++at) times[at] *= mean_level / levels[sample[at].thread];
}

// One of a range's two times in one run.
struct Series {
  Series(const Calls& calls, Time time) : count(static_cast<double>(calls.count())) {
    const Calls::Sums& sums = time == Time::kSelf ? calls.self() : calls.total();
    sum = static_cast<double>(sums.ns);
    scatter = std::sqrt(std::max(sums.squares - sum * sum / count, 0.0));
    times.reserve(calls.sample().size());
    for (const Calls::Call& call : calls.sample()) {
      times.push_back(std::max(time == Time::kSelf ? call.self_ns : call.total_ns, 1.0F));
    }
    if (calls.threads() > 1) even_out_threads(times, calls.sample());
  }

  [[nodiscard]] double mean() const { return std::max(sum / count, 1.0); }

  double count;
  double sum;
  double scatter;  // the standard error of `sum`, if the calls were independent
  Times times;     // of the sample, in order
};

// Compares the runs batch by batch, so that a trend that both have cancels out. Calls near in time
// share their noise, so the error comes from how far batches disagree, however many calls they
// hold.
Shift shift_of_batches(const Times& before, const Times& after) {
  constexpr size_t kMostBatches = 8;
  const size_t batches = std::min({kMostBatches, before.size(), after.size()});
  Times ratios;
  for (size_t batch = 0; batch < batches; ++batch) {
    ratios.push_back(quantile(batch_of(after, batch, batches), 0.2) /
                     quantile(batch_of(before, batch, batches), 0.2));
  }
  std::ranges::sort(ratios);
  const size_t outliers = batches == kMostBatches ? 1 : 0;
  const double spread = ratios[batches - 1 - outliers] - ratios[outliers];
  return {(ratios[(batches - 1) / 2] + ratios[batches / 2]) / 2 - 1, 1.5 * spread};
}

// How far apart the quickest `share` of the calls are.
double spread_of(const Times& times, double share) {
  const double enough = (kFewestCalls - 0.5) / static_cast<double>(times.size());
  return quantile(times, std::max(share, enough)) / quantile(times, 0.02) - 1;
}

// A busy machine only ever adds time. So if the quickest calls agree, they are the undisturbed
// ones, even where most others were held up.
Shift shift_of_quickest(const Times& before, const Times& after, Unrest unrest) {
  // A parent's calls are more often of several kinds, so more of them must agree.
  const double share = unrest.is_gathered ? 0.4 : 0.15;
  const double ratio = quantile(after, 0.07) / quantile(before, 0.07);
  return {ratio - 1, 2 * ratio * std::max(spread_of(before, share), spread_of(after, share))};
}

// Sees a change in the tail too, but also every stall. So it asks that the extra time be large, lie
// in many calls, and be spread over the run.
Shift shift_of_sums(const Series& before, const Series& after, Unrest unrest) {
  constexpr size_t kBatches = 4;
  Times gaps;
  for (size_t batch = 0; batch < kBatches; ++batch) {
    gaps.push_back(mean_of(batch_of(after.times, batch, kBatches)) -
                   mean_of(batch_of(before.times, batch, kBatches)));
  }
  const auto [least, most] = std::ranges::minmax(gaps);
  const double spells = 0.6 * (most - least);
  const double stalls =
      2.2 * std::hypot(before.scatter / before.count, after.scatter / after.count);
  const double quicker = std::min(before.mean(), after.mean());
  const double credible = 2 * quicker + kLongestStallNs / after.count;
  const double noise = std::min(std::max(spells, stalls), credible) +
                       (kSumFloor + allowance(unrest, after.mean() > before.mean())) * quicker +
                       kStallNs / after.count + kCallJitterNs;
  return {after.mean() / before.mean() - 1, noise / before.mean()};
}

// Leaves out calls that return at once: they can be the most, and yet take none of the time.
void drop_trivial_calls(Times& before, Times& after) {
  const double trivial = std::min(quantile(before, 0.9), quantile(after, 0.9)) / 100;
  const auto is_trivial = [&](double ns) { return ns < trivial; };
  const auto has_enough = [&](const Times& times) {
    return times.size() - static_cast<size_t>(std::ranges::count_if(times, is_trivial)) >=
           kFewestCalls;
  };
  if (!has_enough(before) || !has_enough(after)) return;
  std::erase_if(before, is_trivial);
  std::erase_if(after, is_trivial);
}

// The quick calls speak for the longer ones only as far as those moved too. Else what they gained
// is a fixed cost, such as a slower wake-up, and a smaller share of a longer call.
double share_at_median(double share, const Times& before, const Times& after) {
  const double median = quantile(before, 0.5);
  const double seen = quantile(after, 0.5) / median - 1;
  const double if_fixed = share * quantile(before, 0.2) / std::min(median, quantile(after, 0.5));
  const double least = std::abs(if_fixed) < std::abs(share) ? if_fixed : share;
  return std::clamp(seen, std::min(least, share), std::max(least, share));
}

// How much of a shift the scheduler may have made.
double noise_of_stalls(Shift shift, const Times& before, const Times& after, Unrest others) {
  constexpr double kShortestTurnNs = 1e6;
  constexpr double kMargin = 1.25;
  const auto stretch = [](const Times& times) {
    const Delay delay = delay_in(times, 1, mean_of(times));
    return delay.extra_ns / delay.quick_ns;
  };
  const Unrest own{stretch(before), stretch(after), others.is_gathered};
  const bool is_slower = shift.share > 0;
  const double size = std::abs(shift.share);
  const bool is_small_and_sharp = size < 0.3 && shift.noise < kRunToRun;
  if (is_small_and_sharp && !others.is_gathered) return 0;

  // Some short calls always slip through, so a real shift shows in the very quickest too.
  const double of_quickest = quantile(after, 0.02) / quantile(before, 0.02) - 1;
  const double unconfirmed = std::max(size - (is_slower ? of_quickest : -of_quickest), 0.0);
  const double noise = std::min(kMargin * unconfirmed,
                                std::max(allowance(own, is_slower), allowance(others, is_slower)));
  if (size * quantile(before, 0.2) < kShortestTurnNs) return noise;
  // Long calls can all be held up.
  return std::max(noise, std::min(kMargin * size,
                                  std::max(for_rise(own, is_slower), for_rise(others, is_slower))));
}

Shift shift_of_typical(const Times& before, const Times& after, Unrest unrest) {
  Shift shift =
      std::ranges::min({shift_of_batches(before, after), shift_of_quickest(before, after, unrest)},
                       {}, &Shift::noise);
  shift.share = share_at_median(shift.share, before, after);
  // Calls that are as steady as a clock wait for one. The rest depend on the machine's speed.
  const double unsteadiness = std::max(spread_of(before, 0.3), spread_of(after, 0.3));
  const double run_to_run =
      std::min(kRunToRun + 8 * unsteadiness, unrest.is_gathered ? kTeamSpeed : kMachineSpeed);
  return {shift.share,
          std::max({shift.noise, run_to_run, noise_of_stalls(shift, before, after, unrest)})};
}

Change scaled(const Series& before, const Series& after, double call_ns, Shift shift, Basis basis) {
  return {before.count * call_ns, (after.count - before.count) * call_ns,
          after.count * call_ns * shift.share, after.count * call_ns * shift.noise, basis};
}

Change change_of_few(const Calls& before, const Calls& after, Time time, Unrest unrest) {
  const auto sum = [&](const Calls& calls) {
    return static_cast<double>(time == Time::kSelf ? calls.self().ns : calls.total().ns);
  };
  Change change = single_change(sum(before), sum(after), unrest);
  change.by_count_ns =
      sum(before) * (static_cast<double>(after.count()) / static_cast<double>(before.count()) - 1);
  change.by_call_ns -= change.by_count_ns;
  return change;
}

}  // namespace

Delay delay_of(const Calls& calls) {
  if (calls.count() < kFewestCalls) return {};
  const Series series(calls, Time::kSelf);
  return delay_in(series.times, series.count, series.sum);
}

Change single_change(double before_ns, double after_ns, Unrest unrest) {
  return {before_ns, 0, after_ns - before_ns,
          (kSingleFloor + allowance(unrest, after_ns > before_ns)) * std::min(before_ns, after_ns) +
              kStallNs,
          Basis::kFewCalls};
}

double undisturbed_ns(const Calls& calls, Time time) {
  const Series series(calls, time);
  return std::clamp(series.count * quantile(series.times, 0.5),
                    std::max(series.sum - 2 * series.scatter, 0.0), series.sum);
}

Change change_between(const Calls& calls_before, const Calls& calls_after, Time time,
                      Unrest unrest) {
  if (std::min(calls_before.count(), calls_after.count()) < kFewestCalls) {
    return change_of_few(calls_before, calls_after, time, unrest);
  }
  const Series before(calls_before, time);
  const Series after(calls_after, time);
  Times old_times = before.times;
  Times new_times = after.times;
  drop_trivial_calls(old_times, new_times);

  Shift typical = shift_of_typical(old_times, new_times, unrest);
  const double median_ns =
      std::min(quantile(old_times, 0.5), quantile(new_times, 0.5) / (1 + typical.share));
  typical.noise = std::max(typical.noise, kCallJitterNs / median_ns);

  const Shift sums = shift_of_sums(before, after, unrest);
  const double disagreement = std::abs(sums.share - typical.share);
  if (disagreement > sums.noise || sums.noise < typical.noise) {
    return scaled(before, after, before.mean(), sums, Basis::kSum);
  }
  const double kept =
      static_cast<double>(old_times.size()) / static_cast<double>(before.times.size());
  return scaled(before, after, std::min(kept * median_ns, before.mean()), typical, Basis::kTypical);
}

}  // namespace furrow::analysis::diff
