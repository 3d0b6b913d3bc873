#include "analysis/summary/summary.h"

#include <memory>
#include <optional>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/reading.h"
#include "output/render/formats.h"
#include "trace/cluster/shared_trace.h"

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
  const auto trace = cluster::open_trace(rank_group(), options.reading.path);
  options.reading.apply_to(*trace);
  check_grouping(wanted.by, *trace, options.reading.path);

  std::optional<output::Output> output;
  if (rank_group().is_first()) output.emplace(options.output, *trace);
  rank_group().meet();  // so that nobody reads for an output that cannot be written
  const analysis::Summary summary = analysis::summarize(
      rank_group(), *trace, wanted, ProgressLine("summing up", rank_group().is_first()).callback());
  if (!output) return 0;
  row_named(output::kSummaryFormats, options.format).write(*trace, summary, *output);
  output->commit();
  report_on(*trace, false, output::Subject::kDurations);
  return 0;
}

}  // namespace

Action define_summary(CLI::App& app) {
  const auto options = std::make_shared<SummaryRequest>();
  options->reading.define(app);
  add_format_option(app, options->format, output::kSummaryFormats);
  app.add_flag("--tree", options->wanted.tree, "Show each range under the one that holds it");
  add_top_option(app, options->wanted.top, 1, "Keep only the first rows of each table");
  app.add_option("--by", options->by,
                 "Sum up each of these apart; by range, the device work launched in it")
      ->transform(one_of(kGroupings));
  add_output_option(app, options->output);
  return [options] { return run_summary(*options); };
}

}  // namespace furrow::cli
