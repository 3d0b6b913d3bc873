#include "analysis/summary.h"

#include <memory>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/reading.h"
#include "cli/team.h"
#include "export/formats.h"

namespace furrow::cli {
namespace {

struct SummaryRequest {
  ReadingOptions reading;
  std::string format = "text";
  std::string by;
  std::string output = "-";
  analysis::SummaryOptions wanted;
};

int run_summary(const SummaryRequest& options) {
  if (!team().is_first()) return 0;
  trace::Trace trace(options.reading.path);
  options.reading.apply_to(trace);
  if (options.by == "rank") {
    throw Error("{} has no MPI ranks; try --by process", options.reading.path);
  }
  analysis::SummaryOptions wanted = options.wanted;
  if (options.by == "process") wanted.by = analysis::Grouping::kProcess;
  if (options.by == "thread") wanted.by = analysis::Grouping::kThread;

  exporting::Output output(options.output, trace);
  const analysis::Summary summary =
      analysis::summarize(trace, wanted, ProgressLine("summing up").callback());
  row_named(exporting::kSummaryFormats, options.format).write(trace, summary, output);
  output.commit();
  report_on(trace);
  return 0;
}

}  // namespace

Action define_summary(CLI::App& app) {
  const auto options = std::make_shared<SummaryRequest>();
  options->reading.define(app);
  app.add_option("--format", options->format, "How to write it")
      ->transform(one_of(exporting::kSummaryFormats))
      ->capture_default_str();
  app.add_flag("--tree", options->wanted.tree, "Show each range under the one that holds it");
  app.add_option("--top", options->wanted.top, "Keep only the first rows of each table")
      ->check(CLI::Range(1, 1'000'000'000).description(""))
      ->type_name("N");
  app.add_option("--by", options->by, "Sum up each of these apart")
      ->transform(CLI::IsMember({"thread", "process", "rank"}, CLI::ignore_case));
  app.add_option("-o,--output", options->output, "The file to write [default: standard output]");
  return [options] { return run_summary(*options); };
}

}  // namespace furrow::cli
