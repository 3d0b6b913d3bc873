#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/text.h"
#include "base/units.h"
#include "output/render/diff_formats.h"
#include "output/text_table.h"

namespace furrow::output {
namespace {

namespace diff = analysis::diff;

std::string signed_duration(double ns) {
  return std::abs(ns) < 0.5 ? "0" : (ns < 0 ? "-" : "+") + diff_duration(std::abs(ns));
}

std::string short_percent(double percent, bool is_signed) {
  if (percent >= 999.5) return ">999%";
  const int decimals = std::abs(percent) < 99.95 ? 1 : 0;
  return is_signed ? fmt::format("{:+.{}f}%", percent, decimals)
                   : fmt::format("{:.{}f}%", percent, decimals);
}

std::string calls_of(const diff::RangeChange& range, const diff::Comparison& comparison) {
  const std::string before = readable_count(per_run(comparison.before, range.before).count);
  const std::string after = readable_count(per_run(comparison.after, range.after).count);
  return before == after ? after : before + " -> " + after;
}

std::string reading_of(const diff::RangeChange& range) {
  const diff::Change& change = range.change();
  const std::string_view way = name_of(range.verdict);
  const std::string_view calls = change.by_count_ns > 0 ? "more calls" : "fewer calls";
  switch (range.cause) {
    case diff::Cause::kCall: return fmt::format("each call {}", way);
    case diff::Cause::kCount: return std::string(calls);
    case diff::Cause::kBoth:
      return fmt::format("{}, {}", calls, change.by_call_ns > 0 ? "slower" : "faster");
    case diff::Cause::kTail: return fmt::format("some calls {}", way);
    case diff::Cause::kChildren: return fmt::format("{} inside", way);
    case diff::Cause::kNone: break;
  }
  if (range.verdict != diff::Verdict::kSame) return std::string(way);
  if (change.is_beyond_noise()) return "negligible";
  return change.basis == diff::Basis::kFewCalls ? "too few calls" : "within noise";
}

// Every change that matters, up to a screenful; and at least a few rows, to show what was compared.
size_t default_rows(const diff::Comparison& comparison) {
  const auto changed = std::ranges::count_if(comparison.ranges, &diff::RangeChange::matters);
  const auto listed = std::ranges::count_if(comparison.ranges, [](const diff::RangeChange& range) {
    return range.verdict != diff::Verdict::kSame;
  });
  return static_cast<size_t>(std::clamp<ptrdiff_t>(std::min(listed, changed + 5), 5, 20));
}

void write_changes(std::span<const diff::RangeChange> ranges, const diff::Comparison& comparison,
                   Output& output) {
  using enum TextColumn::Kind;
  output.buffer() += '\n';
  TextTable table(output, {{"self"},
                           {"total", kNumber, 1},
                           {"change"},
                           {"noise", kNumber, 3},
                           {"base", kNumber, 4},
                           {"calls", kNumber, 2},
                           {"finding", kWord},
                           {"domain", kWord, 5},
                           {"name", kName}});
  for (const diff::RangeChange& range : ranges) {
    const diff::Change& change = range.change();
    const bool is_matched = range.is_matched();
    std::string name = range_title(range);
    if (is_matched && range.before->name != range.after->name) {
      name += fmt::format("  [was {}]", printable(range.before->name));
    }
    table.add({signed_duration(range.self.ns()), signed_duration(range.total.ns()),
               is_matched ? short_percent(change.percent(), true) : "",
               is_matched ? short_percent(change.percent_of_base(change.noise_ns), false) : "",
               is_matched ? diff_duration(change.base_ns) : "", calls_of(range, comparison),
               reading_of(range), printable(range.entry().kind->domain), name});
  }
  table.finish();
}

std::string with_noise(const diff::Change& change) {
  return fmt::format("{}, noise {}", short_percent(change.percent(), true),
                     short_percent(change.percent_of_base(change.noise_ns), false));
}

void write_clock(const diff::Comparison& comparison, Output& output) {
  const diff::Timing& timing = comparison.timing;
  const auto time_of = [](const diff::Profile& side) {
    return diff_duration(side.mean(&diff::Run::duration_ns)) +
           (side.runs.size() == 1 ? "" : fmt::format(" (mean of {} runs)", side.runs.size()));
  };
  std::string& out = output.buffer();
  out += fmt::format("{}: {} -> {}", timing.is_partial ? "Lengths" : "Elapsed",
                     time_of(comparison.before), time_of(comparison.after));
  out += ", " + (timing.is_partial ? "not judged" : with_noise(timing.elapsed));
  out += '\n';
  if (!timing.is_partial &&
      std::abs(timing.elapsed.percent_of_base(timing.mpi_startup_ns)) >= 0.1) {
    out += fmt::format("         without {} in MPI_Init and MPI_Finalize\n",
                       signed_duration(timing.mpi_startup_ns));
  }
  if (timing.steady && std::abs(timing.steady->percent() - timing.elapsed.percent()) >= 1)
    out += fmt::format("         without slow phases: {}\n", with_noise(*timing.steady));
  if (!timing.step) return;
  const diff::StepChange& step = *timing.step;
  out += fmt::format("Period:  {} -> {}, {}\nSteps:   {:.0f} -> {:.0f} of '{}'\n",
                     diff_duration(step.period.base_ns),
                     diff_duration(step.period.base_ns + step.period.ns()), with_noise(step.period),
                     step.steps_before, step.steps_after, printable(shortened(step.name, 120)));
}

}  // namespace

void write_diff_text(const DiffReport& report, Output& output) {
  const diff::Comparison& comparison = report.comparison;
  output.buffer() += diff_headline(comparison) + ".\n";
  write_clock(comparison, output);

  const size_t all = comparison.ranges.size();
  const auto shown = std::span(comparison.ranges)
                         .first(std::min(all, report.top.value_or(default_rows(comparison))));
  if (!shown.empty()) write_changes(shown, comparison, output);
  if (shown.size() < all) {
    const auto rest = std::span(comparison.ranges).subspan(shown.size());
    const auto changed =
        static_cast<uint64_t>(std::ranges::count_if(rest, &diff::RangeChange::matters));
    output.buffer() +=
        fmt::format("  ... and {} more, {} with a change that matters; --all shows them\n",
                    readable_count(rest.size()), changed == 0 ? "none" : readable_count(changed));
  }
}

}  // namespace furrow::output
