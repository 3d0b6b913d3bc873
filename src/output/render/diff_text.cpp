#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "analysis/diff/sampled_run.h"
#include "base/text.h"
#include "base/units.h"
#include "output/render/diff_formats.h"
#include "output/text_table.h"

namespace furrow::output {
namespace {

namespace diff = analysis::diff;

bool tells_of_devices(const diff::Comparison& comparison) {
  return comparison.device && is_either_imported(comparison.before, comparison.after);
}

std::string calls_of(const diff::RangeChange& range, const diff::Comparison& comparison) {
  // That table's heading names one number of steps for both sides.
  const double scale = tells_of_devices(comparison) ? range.coverage : 1;
  const std::string before = readable_count(
      analysis::rounded(scale * analysis::real(per_run(comparison.before, range.before).count)));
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
  const size_t widest =
      is_either_imported(comparison.before, comparison.after) ? kWidestImportedName : 0;
  TextTable table(output, {{"self"},
                           {"total", kNumber, 1},
                           {"change"},
                           {"noise", kNumber, 3},
                           {"base", kNumber, 4},
                           {"calls", kNumber, 2},
                           {"finding", kWord},
                           {"domain", kWord, 5},
                           {.title = "name", .kind = kName, .widest = widest}});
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

std::string reading_of(const diff::FunctionChange& row) {
  const std::string_view way = row.verdict == diff::Verdict::kSlower ? "more" : "less";
  switch (row.cause) {
    case diff::FunctionChange::Cause::kCpu: return fmt::format("{} CPU", way);
    case diff::FunctionChange::Cause::kBlocked: return fmt::format("blocked {}", way);
    case diff::FunctionChange::Cause::kSpinning: return fmt::format("spins {}", way);
    case diff::FunctionChange::Cause::kCallees:
      return fmt::format("{} inside", name_of(row.verdict));
    case diff::FunctionChange::Cause::kNone: break;
  }
  return row.change().is_beyond_noise() ? "negligible" : "within noise";
}

// Those that changed themselves, and a few of the program's that call them.
std::vector<const diff::FunctionChange*> functions_to_show(const DiffReport& report) {
  using Cause = diff::FunctionChange::Cause;
  std::vector<const diff::FunctionChange*> rows;
  size_t callers = 0;
  for (const diff::FunctionChange& row : report.comparison.functions) {
    if (rows.size() == report.top.value_or(20)) break;
    const bool is_wanted = row.cause == Cause::kCallees
                               ? row.function.layer == trace::Layer::kProgram && ++callers <= 5
                               : row.cause != Cause::kNone;
    if (report.top == SIZE_MAX || is_wanted) rows.push_back(&row);
  }
  return rows;
}

void write_function_changes(const DiffReport& report, Output& output) {
  using enum TextColumn::Kind;
  const diff::Comparison& comparison = report.comparison;
  const bool has_before = !samples_of(comparison.before).empty();
  if (has_before == samples_of(comparison.after).empty()) {
    output.buffer() += fmt::format("\nFunctions are not compared: only the side {} has samples.\n",
                                   has_before ? "before" : "after");
  }
  if (comparison.functions.empty()) return;
  const std::vector<const diff::FunctionChange*> rows = functions_to_show(report);
  if (rows.empty()) {
    output.buffer() += "\nNo sampled function has changed beyond its noise.\n";
    return;
  }
  output.buffer() += '\n';
  TextTable table(output, {{"time"},
                           {"change"},
                           {"noise", kNumber, 2},
                           {"base", kNumber, 3},
                           {"finding", kWord},
                           {"module", kName, 1},
                           {"function", kName}});
  for (const diff::FunctionChange* row : rows) {
    const diff::Change& change = row->change();
    table.add({signed_duration(change.ns()),
               change.base_ns == 0 ? "" : short_percent(change.percent(), true),
               diff_duration(change.noise_ns), diff_duration(change.base_ns), reading_of(*row),
               printable(row->function.module), printable(row->function.name)});
  }
  table.finish();
  if (const size_t rest = comparison.functions.size() - rows.size(); rest != 0)
    output.buffer() +=
        fmt::format("  ... and {}; --all shows them\n", counted(rest, "more function"));
}

std::string heading_of_ranges(const diff::Comparison& comparison) {
  const diff::Timing& timing = comparison.timing;
  const bool is_by_step = timing.judged_by == diff::Metric::kStep;
  return fmt::format(
      "Ranges{}{}:\n",
      is_by_step ? ", over " + counted(analysis::rounded(timing.step->steps_after), "step") : "",
      comparison.ranges.back().is_replaced ? "; kernels that only one side has come last" : "");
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

void write_rest_of_changes(size_t rows, ptrdiff_t that_matter, Output& output) {
  output.buffer() += fmt::format(
      "  ... and {} more, {} with a change that matters; --all shows them\n", readable_count(rows),
      that_matter == 0 ? "none" : readable_count(static_cast<uint64_t>(that_matter)));
}

void write_diff_text(const DiffReport& report, Output& output) {
  const diff::Comparison& comparison = report.comparison;
  output.buffer() += diff_headline(comparison) + ".\n";
  write_clock(comparison, output);
  if (tells_of_devices(comparison)) write_device_change(report, output);

  const size_t all = comparison.ranges.size();
  const auto shown = std::span(comparison.ranges)
                         .first(std::min(all, report.top.value_or(default_rows(comparison))));
  if (!shown.empty()) {
    output.buffer() += '\n' + (tells_of_devices(comparison) ? heading_of_ranges(comparison) : "");
    write_changes(shown, comparison, output);
  }
  if (shown.size() < all) {
    const auto rest = std::span(comparison.ranges).subspan(shown.size());
    write_rest_of_changes(rest.size(), std::ranges::count_if(rest, &diff::RangeChange::matters),
                          output);
  }
  write_function_changes(report, output);
}

}  // namespace furrow::output
