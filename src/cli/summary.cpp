#include "analysis/summary.h"

#include <memory>
#include <optional>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/reading.h"
#include "cli/team.h"
#include "cluster/shared_trace.h"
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

struct NamedGrouping {
  std::string_view name;
  analysis::Grouping by;
};

constexpr auto kGroupings = std::to_array<NamedGrouping>({
    {"thread", analysis::Grouping::kThread},
    {"process", analysis::Grouping::kProcess},
    {"rank", analysis::Grouping::kRank},
    {"range", analysis::Grouping::kRange},
});

void check_grouping(analysis::Grouping by, const trace::Trace& trace, const std::string& path) {
  if (by == analysis::Grouping::kRank && trace.ranks == 0) {
    throw Error("{} has no MPI ranks; try --by process", path);
  }
  if (by == analysis::Grouping::kRange &&
      std::ranges::none_of(trace.threads, &trace::Thread::is_device)) {
    throw Error("{} has no device work, which --by range sums up; --tree shows what ranges hold",
                path);
  }
}

int run_summary(const SummaryRequest& options) {
  analysis::SummaryOptions wanted = options.wanted;
  if (!options.by.empty()) wanted.by = row_named(kGroupings, options.by).by;
  const auto trace = cluster::open_trace(team(), options.reading.path);
  options.reading.apply_to(*trace);
  check_grouping(wanted.by, *trace, options.reading.path);

  std::optional<exporting::Output> output;
  if (team().is_first()) output.emplace(options.output, *trace);
  team().meet();  // so that nobody reads for an output that cannot be written
  const analysis::Summary summary = analysis::summarize(
      team(), *trace, wanted, ProgressLine("summing up", team().is_first()).callback());
  if (!output) return 0;
  row_named(exporting::kSummaryFormats, options.format).write(*trace, summary, *output);
  output->commit();
  report_on(*trace, false, exporting::Subject::kDurations);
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
  app.add_option("--by", options->by,
                 "Sum up each of these apart; by range, the device work launched in it")
      ->transform(one_of(kGroupings));
  app.add_option("-o,--output", options->output, "The file to write [default: standard output]");
  return [options] { return run_summary(*options); };
}

}  // namespace furrow::cli
