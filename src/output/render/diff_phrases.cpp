#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <span>

#include "base/text.h"
#include "base/units.h"
#include "output/render/diff_formats.h"
#include "output/terminal_text.h"

namespace furrow::output {
namespace {

namespace diff = analysis::diff;

std::string by_how_much(double percent) {
  if (percent >= 900) return fmt::format("takes {:.0f} times as long", 1 + percent / 100);
  return fmt::format("is {:.1f}% {}", std::abs(percent), percent > 0 ? "slower" : "faster");
}

// For a sentence.
std::string brief(std::string_view title) { return shortened_in_middle(title, 120); }

std::string blame_in(const diff::Comparison& comparison) {
  if (const diff::WorkChange* row = comparison.blame.launcher)
    return fmt::format(", most of all in the device time of '{}'", brief(printable(row->name)));
  const diff::RangeChange* range = comparison.blame.range;
  if (const diff::FunctionChange* row = comparison.blame.function) {
    const bool waits = row->cause == diff::FunctionChange::Cause::kBlocked;
    return fmt::format(
        ", most of all in {}'{}'", waits ? "the waits of " : "",
        printable(brief(row->is_pooled ? row->function.module : row->function.name)));
  }
  if (comparison.ranges.empty()) return "";
  if (comparison.blame.is_outside_ranges) {
    return comparison.after.runs[0].name_filter.empty() ? ", most of all outside all ranges"
                                                        : ", most of all outside the chosen ranges";
  }
  if (range == nullptr) return ", with no single range to account for it";
  const std::string what = !range->is_matched()
                               ? fmt::format("the {} range ", name_of(range->verdict))
                           : range->entry().kind->is_wait ? "the waits of "
                                                          : "";
  return fmt::format(", most of all in {}'{}'", what, brief(range_title(*range)));
}

bool is_by_step(const diff::Timing& timing) { return timing.judged_by == diff::Metric::kStep; }

std::string subject_of(const diff::Timing& timing) {
  return is_by_step(timing) ? "each step" : "the run";
}

// "1.20 s before and 1.32 s after", of what the verdict goes by.
std::string both_times(const diff::Comparison& comparison) {
  const diff::Change& change = comparison.timing.change();
  if (is_by_step(comparison.timing)) {
    return fmt::format("{} a step before and {} after", diff_duration(change.base_ns),
                       diff_duration(change.base_ns + change.ns()));
  }
  return fmt::format("{} before and {} after",
                     diff_duration(comparison.before.mean(&diff::Run::duration_ns)),
                     diff_duration(comparison.after.mean(&diff::Run::duration_ns)));
}

std::string too_noisy(const diff::Comparison& comparison) {
  const diff::Change& change = comparison.timing.change();
  const std::optional<diff::Change>& steady = comparison.timing.steady;
  if (steady && !is_by_step(comparison.timing) && change.percent() <= comparison.limit_percent &&
      steady->percent() > comparison.limit_percent) {
    return fmt::format(
        "slow phases may hide a change, since without them the run {}; repeat the runs",
        by_how_much(steady->percent()));
  }
  return fmt::format(
      "{} {}, but the noise of {:.1f}% is too large to tell; repeat the runs{}",
      subject_of(comparison.timing), by_how_much(change.percent()),
      change.percent_of_base(change.noise_ns),
      change.basis == diff::Basis::kRuns ? " more often" : ", and compare folders of repeats");
}

}  // namespace

std::string_view name_of(diff::Verdict verdict) {
  constexpr std::array kNames = {"same", "slower", "faster", "added", "removed", "unknown"};
  static_assert(kNames.size() == static_cast<size_t>(diff::Verdict::kUnknown) + 1);
  return kNames[static_cast<size_t>(verdict)];
}

std::string diff_duration(double ns) {
  constexpr double kLongestNs = 1e19;  // a damaged trace may hold any time
  return readable_duration(static_cast<uint64_t>(std::clamp(std::round(ns), 0.0, kLongestNs)));
}

std::string signed_duration(double ns) {
  return std::abs(ns) < 0.5 ? "0" : (ns < 0 ? "-" : "+") + diff_duration(std::abs(ns));
}

std::string short_percent(double percent, bool is_signed) {
  if (percent >= 999.5) return ">999%";
  const int decimals = std::abs(percent) < 99.95 ? 1 : 0;
  return is_signed ? fmt::format("{:+.{}f}%", percent, decimals)
                   : fmt::format("{:.{}f}%", percent, decimals);
}

std::string range_title(const diff::RangeChange& range) {
  const diff::Entry& entry = range.entry();
  const std::string name = entry.name.empty() ? "(empty name)" : printable(entry.name);
  return entry.kind->scope.empty() ? name : printable(entry.kind->scope) + ": " + name;
}

std::string diff_headline(const diff::Comparison& comparison) {
  const diff::Timing& timing = comparison.timing;
  const std::string times = both_times(comparison);
  if (const diff::Warning* obstacle = comparison.obstacle()) {
    return fmt::format("No verdict: {} ({})", obstacle->message, times);
  }
  if (timing.verdict == diff::Verdict::kSame) return "No change beyond noise: " + times;
  if (timing.verdict == diff::Verdict::kUnknown) {
    return fmt::format("No verdict: {}; {}", times, too_noisy(comparison));
  }
  return fmt::format(
      "{}: {}; {} {}{}", timing.verdict == diff::Verdict::kSlower ? "Slower" : "Faster", times,
      subject_of(timing), by_how_much(timing.change().percent()), blame_in(comparison));
}

std::string gate_outcome(const diff::Gate& gate, const diff::Comparison& comparison) {
  const std::string flag = fmt::format("--fail-above {}%", comparison.limit_percent);
  const diff::Change& change = comparison.timing.change();
  if (comparison.obstacle() != nullptr) return flag + " failed: these traces cannot be judged";
  if (gate.passed) {
    const double most_percent = change.percent_of_base(change.most_ns());
    if (most_percent <= comparison.limit_percent) return flag + " passed";
    return fmt::format("{} passed, but noise could hide a change of up to {:.0f}%", flag,
                       std::ceil(most_percent));
  }
  if (!gate.run_is_over) return fmt::format("{} failed: {}", flag, too_noisy(comparison));
  constexpr size_t kMostNamed = 3;
  std::vector<std::string> reasons = {
      fmt::format("{} {}{}", subject_of(comparison.timing), by_how_much(change.percent()),
                  gate.offenders.empty() ? blame_in(comparison) : "")};
  for (const auto& [range, percent] : gate.offenders | std::views::take(kMostNamed)) {
    reasons.push_back(fmt::format("'{}' {}", brief(range_title(*range)), by_how_much(percent)));
  }
  if (gate.offenders.size() > kMostNamed) {
    reasons.push_back(
        fmt::format("and {}", counted(gate.offenders.size() - kMostNamed, "more range")));
  }
  return fmt::format("{} failed: {}", flag, fmt::join(reasons, "; "));
}

}  // namespace furrow::output
