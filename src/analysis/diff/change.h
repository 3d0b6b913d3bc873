// Tells a change in one range's time from noise. docs/comparing.md gives the reasoning.
#pragma once

#include <cmath>
#include <cstdint>

#include "analysis/diff/calls.h"

namespace furrow::analysis::diff {

// The share by which runs of one program differ though each is steady in itself.
inline constexpr double kRunToRun = 0.03;

// What a change was judged by.
enum class Basis : uint8_t {
  kTypical,   // the calls that nothing disturbed
  kSum,       // all calls, because the typical ones do not tell the whole story
  kFewCalls,  // all calls, of which there are too few to show their noise
};

struct Change {
  double base_ns = 0;  // the time before, without what was taken for stalls
  double by_count_ns = 0;
  double by_call_ns = 0;
  double noise_ns = 0;
  Basis basis = Basis::kFewCalls;

  [[nodiscard]] double ns() const { return by_count_ns + by_call_ns; }
  [[nodiscard]] bool is_beyond_noise() const { return std::abs(ns()) > noise_ns; }
  [[nodiscard]] double percent_of_base(double time) const {
    return 100 * time / std::fmax(base_ns, 1);
  }
  [[nodiscard]] double percent() const { return percent_of_base(ns()); }
};

enum class Time : uint8_t { kSelf, kTotal };

// How much longer calls took than if each had been a quick one.
struct Delay {
  double quick_ns = 0;
  double extra_ns = 0;
};

Delay delay_of(const Calls& calls);  // of their self time; nothing, if there are few

// The share by which the machine seems to have stretched each run.
struct Unrest {
  double before = 0;
  double after = 0;
  bool is_gathered = false;  // in a parent, from all its children and from the slowest of its team

  // How much more stretched the slower run is.
  [[nodiscard]] double rise(bool after_is_slower) const {
    const double ratio = (1 + after) / (1 + before);
    return std::fmax((after_is_slower ? ratio : 1 / ratio) - 1, 0);
  }
};

Change change_between(const Calls& before, const Calls& after, Time time, Unrest unrest);

// For something that happened once in each run.
Change single_change(double before_ns, double after_ns, Unrest unrest);

// The time of calls that have nothing to be compared with, without what may be stalls.
double undisturbed_ns(const Calls& calls, Time time);

}  // namespace furrow::analysis::diff
