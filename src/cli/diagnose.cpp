#include <memory>
#include <optional>

#include "analysis/diagnose/diagnosis.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/opening.h"
#include "cli/reading.h"
#include "cli/values.h"
#include "output/render/formats.h"
#include "trace/cluster/shared_trace.h"

namespace furrow::cli {
namespace {

struct DiagnoseRequest {
  ReadingOptions reading;
  std::string format = "text";
  std::string output = "-";
  std::string threshold = fmt::format("{:g}", 100 * analysis::DiagnosisOptions().least_share);
  size_t top = 5;
};

int run_diagnose(const DiagnoseRequest& options) {
  const analysis::DiagnosisOptions wanted{percent_in("--threshold", options.threshold) / 100};
  const auto trace = open_shared_trace(rank_group(), options.reading.path);
  options.reading.apply_to(*trace);
  std::optional<output::Output> output;
  if (rank_group().is_first()) output.emplace(options.output, *trace);
  rank_group().meet();  // so that nobody reads for an output that cannot be written
  const analysis::Diagnosis diagnosis = analysis::diagnose(
      rank_group(), *trace, wanted, ProgressLine("diagnosing", rank_group().is_first()).callback());
  if (!output) return 0;
  row_named(output::kDiagnosisFormats, options.format)
      .write(*trace, diagnosis, options.top, *output);
  output->commit();
  report_on(*trace);
  return 0;
}

}  // namespace

Action define_diagnose(CLI::App& app) {
  const auto options = std::make_shared<DiagnoseRequest>();
  options->reading.define(app);
  add_format_option(app, options->format, output::kDiagnosisFormats);
  app.add_option("--threshold", options->threshold,
                 "Report a kind of fault that loses this much of the run")
      ->type_name("PERCENT")
      ->capture_default_str();
  add_top_option(app, options->top, 0, "How many regions, functions and lines the text lists")
      ->capture_default_str();
  add_output_option(app, options->output);
  return [options] { return run_diagnose(*options); };
}

}  // namespace furrow::cli
