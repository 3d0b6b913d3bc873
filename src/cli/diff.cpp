#include "analysis/diff/diff.h"

#include <deque>
#include <memory>
#include <set>

#include "analysis/diff/repeats.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/opening.h"
#include "cli/reading.h"
#include "cli/values.h"
#include "import/job/sources.h"
#include "output/render/diff_formats.h"
#include "output/render/notices.h"

namespace furrow::cli {
namespace {

struct DiffRequest {
  std::string before;
  std::string after;
  FilterOptions filter;
  std::string format = "text";
  std::string output = "-";
  std::optional<std::string> fail_above;
  std::string by;
  std::optional<size_t> top;
  bool all = false;
};

using Traces = std::vector<std::unique_ptr<trace::Trace>>;

Traces open_runs(const std::string& path) {
  Traces traces;
  // Another tool's folders are of a job's nodes if each rank comes once, and else are repeats.
  if (import::is_foreign(path) && !import::holds_traces(path)) {
    const trace::Trace& job = *traces.emplace_back(open_trace(path));
    const auto is_rank = [](const trace::Process& process) { return process.rank.is_known(); };
    if (import::is_one_job(path) ||
        (std::ranges::all_of(job.processes, is_rank) && !job.has(Notice::kImportRepeats))) {
      return traces;
    }
    traces.clear();
  }
  for (const std::filesystem::path& each : analysis::diff::traces_in(path))
    traces.push_back(open_trace(each));
  return traces;
}

Traces open_side(const std::string& path, const DiffRequest& options) {
  Traces traces = open_runs(path);
  for (const auto& each : traces) {
    trace::Trace& trace = *each;
    try {
      options.filter.apply_to(trace);
    } catch (const Error& error) {
      throw Error("{}: {}", trace.path.string(), error.what());
    }
    output::refuse_part_of(trace, options.output);
  }
  return traces;
}

analysis::diff::Profile read_side(Traces& traces, std::string_view work) {
  analysis::diff::Profile side;
  for (const auto& trace : traces) {
    add_repeat(side, analysis::diff::profile_of(*trace, ProgressLine(work).callback()));
  }
  return side;
}

// A notice that several repeats have is given once.
void warn_of_faults(const Traces& traces, const analysis::diff::Profile& side) {
  std::set<std::string> said;
  for (size_t at = 0; at < traces.size(); ++at) {
    for (const trace::NoticeEntry& notice : notices_on(*traces[at], output::Subject::kDurations)) {
      if (notice.severity == Severity::kInfo || notice.severity == Severity::kMisuse) continue;
      if (!said.insert(notice.message).second) continue;
      warn(fmt::format("{}: {}", side.runs[at].path, output::text_of(notice)));
    }
  }
}

int run_diff(const DiffRequest& options) {
  namespace diff = analysis::diff;
  diff::Options wanted;
  if (options.fail_above) wanted.limit_percent = percent_in("--fail-above", *options.fail_above);
  if (!options.by.empty()) wanted.by = row_named(output::kDiffMetrics, options.by).metric;
  Traces before = open_side(options.before, options);
  Traces after = open_side(options.after, options);
  output::Output output(options.output, *after[0]);

  diff::Profile first = read_side(before, "reading the run before");
  diff::Profile second = read_side(after, "reading the run after");
  const diff::Comparison comparison = diff::compare(std::move(first), std::move(second), wanted);

  output::DiffReport report{
      comparison, {to_utf8(options.before), to_utf8(options.after)}, {}, options.top};
  if (options.all) report.top = SIZE_MAX;
  if (options.fail_above) report.gate = diff::apply_gate(comparison);
  row_named(output::kDiffFormats, options.format).write(report, output);
  output.commit();

  warn_of_faults(before, comparison.before);
  warn_of_faults(after, comparison.after);
  const bool shows_headline = options.format == "text" && options.output == "-";
  const std::string headline = shows_headline ? output::diff_headline(comparison) : "";
  for (const diff::Warning& warning : comparison.warnings) {
    if (headline.find(warning.message) == std::string::npos) warn(warning.message);
  }
  if (!report.gate) return 0;
  say(output::gate_outcome(*report.gate, comparison));
  return report.gate->passed ? 0 : 1;
}

}  // namespace

Action define_diff(CLI::App& app) {
  const auto options = std::make_shared<DiffRequest>();
  app.add_option("before", options->before, "The trace to compare with, or a folder of repeats")
      ->required();
  app.add_option("after", options->after, "The trace to judge, or a folder of repeats")->required();
  add_format_option(app, options->format, output::kDiffFormats);
  app.add_option("--fail-above", options->fail_above,
                 "Exit with 1 if the run is slower by more than this, or if there is no verdict")
      ->type_name("PERCENT");
  app.add_option("--by", options->by,
                 "What to judge [default: the elapsed time of whole runs, and else the step]")
      ->transform(one_of(output::kDiffMetrics));
  CLI::Option* top = add_top_option(app, options->top, 1, "Keep only the first rows");
  app.add_flag("--all", options->all, "Show every range and function, as JSON does")->excludes(top);
  add_output_option(app, options->output);
  options->filter.define(app);
  return [options] { return run_diff(*options); };
}

}  // namespace furrow::cli
