#include "analysis/summary/summary.h"

#include <memory>
#include <optional>

#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/opening.h"
#include "cli/reading.h"
#include "cli/values.h"
#include "common/model/pattern.h"
#include "output/render/summary_report.h"
#include "trace/cluster/shared_trace.h"

namespace furrow::cli {
namespace {

struct SummaryRequest {
  ReadingOptions reading;
  std::string format = "text";
  std::string by;
  std::string output = "-";
  analysis::SummaryOptions wanted;
  output::FunctionView view;
  std::string sort;
  std::vector<std::string> inside;
};

struct NamedGrouping {
  std::string_view name;
  analysis::Grouping by;
};

constexpr auto kGroupings = std::to_array<NamedGrouping>({
    {"thread", analysis::Grouping::kThread},
    {"process", analysis::Grouping::kProcess},
    {"rank", analysis::Grouping::kRank},
    {"range", analysis::Grouping::kRange},
    {"operator", analysis::Grouping::kOperator},
    {"kind", analysis::Grouping::kKind},
});

bool has_devices(const trace::Trace& trace) {
  return std::ranges::any_of(trace.threads, &trace::Thread::is_device);
}

void check_grouping(analysis::Grouping by, const trace::Trace& trace, const std::string& path) {
  if (by == analysis::Grouping::kRank && trace.ranks == 0) {
    throw Error("{} has no MPI ranks; try --by process", path);
  }
  if (is_of_device_work(by) && !has_devices(trace)) {
    throw Error("{} has no device work, which --by {} sums up; --tree shows what ranges hold", path,
                key_of(by));
  }
}

// What was asked for, and then the groupings with which the text of another tool's trace opens.
std::vector<analysis::SummaryOptions> summaries_for(analysis::SummaryOptions wanted, bool is_text,
                                                    const trace::Trace& trace) {
  using enum analysis::Grouping;
  wanted.parts = is_text && trace.has(Notice::kImported) && !trace.filter.chooses_names() &&
                 !wanted.tree && !is_of_device_work(wanted.by);
  if (!wanted.parts || wanted.by != kNone || !has_devices(trace)) return {wanted};
  return {wanted, {.by = kOperator}, {.by = kKind}};
}

output::FunctionView view_in(const SummaryRequest& options, analysis::Grouping by) {
  output::FunctionView view = options.view;
  view.is_wanted |= !options.sort.empty() || !options.inside.empty() || !view.callers_of.empty();
  if (!options.sort.empty()) view.order = row_named(output::kFunctionOrders, options.sort);
  if (view.is_wanted && is_of_device_work(by)) {
    throw CLI::ValidationError("--by " + options.by,
                               "it is for device work; for functions use --inside");
  }
  return view;
}

// Says why the user who asked for functions has got none.
void warn_if_no_function(const output::SummaryReport& report) {
  const trace::Trace& trace = report.trace;
  const analysis::FunctionSummary& functions = report.functions;
  const auto any_row = [&](const std::string& wanted) {
    return std::ranges::any_of(functions.groups, [&](const analysis::FunctionGroup& group) {
      return std::ranges::any_of(group.table.rows, [&](const auto& row) {
        return report.keeps(row) && pattern::matches(wanted, row.function.name);
      });
    });
  };
  constexpr std::string_view kHint = "a pattern must match the whole name, as '*solve*' does";
  if (trace.samples == 0 && trace.has(Notice::kImported)) {
    warn(
        "the trace has no samples; any calls that its tool traced are ranges, so leave out "
        "--functions");
  } else if (trace.samples == 0) {
    warn("the trace has no samples: the run was too short, or was recorded without sampling");
  } else if (functions.groups.empty() && !functions.options.inside.empty()) {
    warn(fmt::format("no sample lies in a range that --inside names; {}", kHint));
  } else if (functions.groups.empty()) {
    warn(fmt::format("{} leaves no sample", trace.filter.text));
  } else if (!any_row("*")) {
    warn(fmt::format("{} leaves no function; {}, and --inside chooses by range", trace.filter.text,
                     kHint));
  } else {
    for (const std::string& each : report.view.callers_of) {
      if (!any_row(each))
        warn(fmt::format("no sampled function matches --callers {}; {}", shell_word(each), kHint));
    }
  }
}

int run_summary(const SummaryRequest& options) {
  analysis::SummaryOptions wanted = options.wanted;
  if (!options.by.empty()) wanted.by = row_named(kGroupings, options.by).by;
  const output::FunctionView view = view_in(options, wanted.by);
  const auto trace = open_shared_trace(rank_group(), options.reading.path);
  options.reading.apply_to(*trace, view.is_wanted ? FilterOptions::Names::kOfFunctions
                                                  : FilterOptions::Names::kOfEvents);
  check_grouping(wanted.by, *trace, options.reading.path);

  std::optional<output::Output> output;
  if (rank_group().is_first()) output.emplace(options.output, *trace);
  rank_group().meet();  // so that nobody reads for an output that cannot be written
  std::vector<analysis::Summary> ranges(1);
  ranges[0].options = wanted;
  if (!view.is_wanted || options.format == "json") {
    ranges = analysis::summarize_each(
        rank_group(), *trace, summaries_for(wanted, options.format == "text", *trace),
        ProgressLine("summing up", rank_group().is_first()).callback());
  }
  analysis::FunctionSummary functions;
  if (view.is_wanted || options.format != "csv") {
    const analysis::FunctionTable::Extras extras{view.is_wanted, view.is_wanted && wanted.tree};
    functions =
        analysis::summarize_functions(rank_group(), *trace, {wanted.by, options.inside, extras});
  }
  if (!output) return 0;
  const output::SummaryReport report{*trace, ranges[0], functions, view,
                                     std::span(ranges).subspan(1)};
  row_named(output::kSummaryFormats, options.format).write(report, *output);
  output->commit();
  if (view.is_wanted) warn_if_no_function(report);
  report_on(*trace, false, output::Subject::kDurations);
  return 0;
}

}  // namespace

Action define_summary(CLI::App& app) {
  const auto options = std::make_shared<SummaryRequest>();
  options->reading.define(app);
  add_format_option(app, options->format, output::kSummaryFormats);
  app.add_flag("--tree", options->wanted.tree,
               "Show each range under the one that holds it, or each function under its caller");
  add_top_option(app, options->wanted.top, 1, "Keep only the first rows of each table");
  app.add_option("--by", options->by,
                 "Sum up each of these apart; by range, operator or kind, only the work of devices")
      ->transform(one_of(kGroupings));
  add_output_option(app, options->output);
  const std::string group = "Sampled functions; each of these implies --functions";
  app.add_flag("--functions", options->view.is_wanted, "Show functions in the place of ranges");
  app.add_option("--sort", options->sort, "Which time to list them by [default: self]")
      ->transform(one_of(output::kFunctionOrders))
      ->group(group);
  add_patterns_option(app, "--callers", options->view.callers_of,
                      "Show the callers and callees of functions that match; may repeat")
      ->group(group);
  add_patterns_option(app, "--inside", options->inside,
                      "Only the samples inside ranges that match; may repeat")
      ->group(group);
  return [options] { return run_summary(*options); };
}

}  // namespace furrow::cli
