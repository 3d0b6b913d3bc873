#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/text.h"
#include "base/units.h"
#include "export/diff_formats.h"

namespace furrow::exporting {
namespace {

namespace diff = analysis::diff;

std::string by_how_much(double percent) {
  if (percent >= 900) return fmt::format("takes {:.0f} times as long", 1 + percent / 100);
  return fmt::format("is {:.1f}% {}", std::abs(percent), percent > 0 ? "slower" : "faster");
}

// The range that did most to move the run's time that way.
std::string blame(const diff::Comparison& comparison, bool is_slower) {
  const auto first = std::ranges::find_if(comparison.ranges, [&](const diff::RangeChange& range) {
    return range.matters && (range.change().ns() > 0) == is_slower;
  });
  if (first == comparison.ranges.end()) return ", with no single range to account for it";
  const bool is_whole =
      first->verdict == diff::Verdict::kAdded || first->verdict == diff::Verdict::kRemoved;
  return fmt::format(", most of all in {}'{}'",
                     is_whole ? fmt::format("the {} range ", name_of(first->verdict)) : "",
                     range_title(*first));
}

}  // namespace

std::string_view name_of(diff::Verdict verdict) {
  constexpr std::array kNames = {"same", "slower", "faster", "added", "removed"};
  static_assert(kNames.size() == static_cast<size_t>(diff::Verdict::kRemoved) + 1);
  return kNames[static_cast<size_t>(verdict)];
}

std::string range_title(const diff::RangeChange& range) {
  const diff::Entry& entry = range.entry();
  const std::string name = entry.name.empty() ? "(empty name)" : printable(entry.name);
  return entry.kind->scope.empty() ? name : printable(entry.kind->scope) + ": " + name;
}

std::string diff_headline(const diff::Comparison& comparison) {
  const auto spoiler = std::ranges::find_if(comparison.warnings, &diff::Warning::spoils);
  if (spoiler != comparison.warnings.end()) return "No verdict: " + spoiler->message;
  if (comparison.verdict != diff::Verdict::kSame) {
    const bool is_slower = comparison.verdict == diff::Verdict::kSlower;
    return fmt::format("{}: the run {}{}", is_slower ? "Slower" : "Faster",
                       by_how_much(comparison.run.percent()), blame(comparison, is_slower));
  }
  if (comparison.ranges.empty() || !comparison.ranges[0].matters) return "No change beyond noise";
  const diff::RangeChange& first = comparison.ranges[0];
  const bool is_matched = first.is_matched();
  const double percent =
      first.total.is_beyond_noise() ? first.total.percent() : first.self.percent();
  return fmt::format(
      "Changed: '{}' {}{}, though the whole run is within noise", range_title(first),
      is_matched ? by_how_much(percent) : fmt::format("was {}", name_of(first.verdict)),
      is_matched && !first.total.is_beyond_noise() ? " in its self time" : "");
}

std::string gate_outcome(const diff::Gate& gate, const diff::Comparison& comparison) {
  const std::string flag = fmt::format("--fail-above {}%", gate.limit_percent);
  if (!comparison.is_reliable()) return flag + " failed: these traces cannot be judged";
  if (gate.passed) {
    if (gate.noise_percent <= gate.limit_percent) return flag + " passed";
    if (gate.noise_percent >= 100) return flag + " passed, but noise could hide even a doubling";
    return fmt::format("{} passed, but noise could hide a change of up to {:.0f}%", flag,
                       std::ceil(gate.noise_percent - 0.05));
  }
  constexpr size_t kMostNamed = 3;
  std::vector<std::string> reasons;
  for (const auto& [range, percent] :
       std::span(gate.offenders).first(std::min(gate.offenders.size(), kMostNamed))) {
    reasons.push_back(fmt::format("'{}' {}", range_title(*range), by_how_much(percent)));
  }
  if (gate.offenders.size() > kMostNamed) {
    reasons.push_back(
        fmt::format("and {}", counted(gate.offenders.size() - kMostNamed, "more range")));
  }
  if (gate.run_is_over) {
    reasons.insert(reasons.begin(), "the run " + by_how_much(comparison.run.percent()) +
                                        (reasons.empty() ? blame(comparison, true) : ""));
  }
  return fmt::format("{} failed: {}", flag, fmt::join(reasons, "; "));
}

}  // namespace furrow::exporting
