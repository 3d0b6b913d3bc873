#include "analysis/diff/diff.h"

#include <memory>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/reading.h"
#include "cli/values.h"
#include "export/diff_formats.h"
#include "export/phrases.h"

namespace furrow::cli {
namespace {

struct DiffRequest {
  std::string before;
  std::string after;
  FilterOptions filter;
  std::string format = "text";
  std::string output = "-";
  std::optional<std::string> fail_above;
  std::optional<size_t> top;
  bool all = false;
};

void warn_of_faults(const std::string& path, const trace::Trace& trace) {
  for (const trace::NoticeEntry& notice : notices_on(trace, exporting::Subject::kDurations)) {
    if (notice.severity == Severity::kInfo || notice.severity == Severity::kMisuse) continue;
    warn(fmt::format("{}: {}", path, exporting::text_of(notice)));
  }
}

int run_diff(const DiffRequest& options) {
  namespace diff = analysis::diff;
  const double limit = options.fail_above ? percent_in("--fail-above", *options.fail_above) : 0;
  trace::Trace before(options.before);
  trace::Trace after(options.after);
  options.filter.apply_to(before);
  options.filter.apply_to(after);
  exporting::refuse_part_of(before, options.output);
  exporting::Output output(options.output, after);

  diff::Profile first =
      diff::profile_of(before, ProgressLine("reading the first trace").callback());
  diff::Profile second =
      diff::profile_of(after, ProgressLine("reading the second trace").callback());
  const diff::Comparison comparison = diff::compare(std::move(first), std::move(second));

  exporting::DiffReport report{
      comparison, {to_utf8(options.before), to_utf8(options.after)}, {}, options.top};
  if (options.all) report.top = comparison.ranges.size();
  if (options.fail_above) report.gate = diff::apply_gate(comparison, limit);
  row_named(exporting::kDiffFormats, options.format).write(report, output);
  output.commit();

  warn_of_faults(options.before, before);
  warn_of_faults(options.after, after);
  const bool shows_headline = options.format == "text" && options.output == "-";
  const std::string headline = shows_headline ? exporting::diff_headline(comparison) : "";
  for (const diff::Warning& warning : comparison.warnings) {
    if (headline.find(warning.message) == std::string::npos) warn(warning.message);
  }
  if (!report.gate) return 0;
  say(exporting::gate_outcome(*report.gate, comparison));
  return report.gate->passed ? 0 : 1;
}

}  // namespace

Action define_diff(CLI::App& app) {
  const auto options = std::make_shared<DiffRequest>();
  app.add_option("before", options->before, "The trace to compare with")->required();
  app.add_option("after", options->after, "The trace to judge")->required();
  app.add_option("--format", options->format, "How to write it")
      ->transform(one_of(exporting::kDiffFormats))
      ->capture_default_str();
  app.add_option("--fail-above", options->fail_above,
                 "Exit with 1 if the run or a range is slower by more than this, or if the traces "
                 "cannot be judged")
      ->type_name("PERCENT");
  CLI::Option* top = app.add_option("--top", options->top, "Keep only the first rows")
                         ->check(CLI::Range(1, 1'000'000'000).description(""))
                         ->type_name("N");
  app.add_flag("--all", options->all, "Show every range, as JSON does")->excludes(top);
  app.add_option("-o,--output", options->output, "The file to write [default: standard output]");
  options->filter.define(app);
  return [options] { return run_diff(*options); };
}

}  // namespace furrow::cli
