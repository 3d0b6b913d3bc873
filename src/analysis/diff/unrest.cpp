#include "analysis/diff/unrest.h"

#include <algorithm>

namespace furrow::analysis::diff {
namespace {

// When one thread is held up, its team waits. Waits that grew in several places are a sign of that,
// while one alone is more likely the program's doing.
double growth_of_waits(const std::vector<Pair>& pairs, const Entry* Pair::* from,
                       const Entry* Pair::* to, double growth_of_work) {
  const double usual_growth = 1.5 * std::max(growth_of_work, 1.0);
  double sum_ns = 0;
  double largest_ns = 0;
  for (const Pair& pair : pairs) {
    if (!pair.is_matched() || !pair.entry().kind->is_wait) continue;
    const Calls& old = (pair.*from)->calls;
    const Calls& now = (pair.*to)->calls;
    const double expected_ns = static_cast<double>(old.self().ns) *
                               static_cast<double>(now.count()) / static_cast<double>(old.count());
    const double growth_ns =
        std::max(static_cast<double>(now.self().ns) - usual_growth * expected_ns, 0.0);
    sum_ns += growth_ns;
    largest_ns = std::max(largest_ns, growth_ns);
  }
  return sum_ns - largest_ns;
}

bool is_witness(const Pair& pair) { return pair.is_matched() && !pair.entry().kind->is_wait; }

}  // namespace

UnrestGauge::UnrestGauge(const std::vector<Pair>& pairs) {
  const auto add = [](Delay& all, const Entry& entry) {
    const Delay delay = delay_of(entry.calls);
    all = {all.quick_ns + delay.quick_ns, all.extra_ns + delay.extra_ns};
  };
  for (const Pair& pair : pairs) {
    if (!is_witness(pair)) continue;
    add(before_, *pair.before);
    add(after_, *pair.after);
  }
  const double growth = std::max(after_.quick_ns, 1.0) / std::max(before_.quick_ns, 1.0);
  before_.extra_ns += growth_of_waits(pairs, &Pair::after, &Pair::before, 1 / growth);
  after_.extra_ns += growth_of_waits(pairs, &Pair::before, &Pair::after, growth);
}

Unrest UnrestGauge::without(const Pair& pair) const {
  return is_witness(pair) ? without(delay_of(pair.before->calls), delay_of(pair.after->calls))
                          : of_all();
}

Unrest UnrestGauge::without(Delay before, Delay after) const {
  constexpr double kLeastWitnessNs = 0.5e6;
  const auto stretch = [=](const Delay& all, const Delay& own) {
    return (all.extra_ns - own.extra_ns) / std::max(all.quick_ns - own.quick_ns, kLeastWitnessNs);
  };
  return {stretch(before_, before), stretch(after_, after)};
}

}  // namespace furrow::analysis::diff
