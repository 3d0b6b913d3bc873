#include <memory>
#include <optional>

#include "analysis/diagnosis.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/reading.h"
#include "cli/team.h"
#include "cli/values.h"
#include "cluster/shared_trace.h"
#include "export/formats.h"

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
  const auto trace = cluster::open_trace(team(), options.reading.path);
  options.reading.apply_to(*trace);
  std::optional<exporting::Output> output;
  if (team().is_first()) output.emplace(options.output, *trace);
  team().meet();  // so that nobody reads for an output that cannot be written
  const analysis::Diagnosis diagnosis = analysis::diagnose(
      team(), *trace, wanted, ProgressLine("diagnosing", team().is_first()).callback());
  if (!output) return 0;
  row_named(exporting::kDiagnosisFormats, options.format)
      .write(*trace, diagnosis, options.top, *output);
  output->commit();
  report_on(*trace);
  return 0;
}

}  // namespace

Action define_diagnose(CLI::App& app) {
  const auto options = std::make_shared<DiagnoseRequest>();
  options->reading.define(app);
  app.add_option("--format", options->format, "How to write it")
      ->transform(one_of(exporting::kDiagnosisFormats))
      ->capture_default_str();
  app.add_option("--threshold", options->threshold,
                 "Report a kind of fault that loses this much of the run")

      ->type_name("PERCENT")
      ->capture_default_str();
  app.add_option("--top", options->top, "How many regions the text lists")
      ->check(CLI::Range(0, 1'000'000'000).description(""))
      ->type_name("N")
      ->capture_default_str();
  app.add_option("-o,--output", options->output, "The file to write [default: standard output]");
  return [options] { return run_diagnose(*options); };
}

}  // namespace furrow::cli
