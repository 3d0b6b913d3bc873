#include <unistd.h>

#include <memory>

#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/reading.h"
#include "cli/team.h"
#include "export/formats.h"

namespace furrow::cli {
namespace {

struct ExportOptions {
  ReadingOptions reading;
  std::string format;
  std::string output;
};

int run_export(const ExportOptions& options) {
  if (!team().is_first()) return 0;
  trace::Trace trace(options.reading.path);
  options.reading.apply_to(trace);
  row_named(exporting::kTraceFormats, options.format)
      .write(trace, options.output,
             ProgressLine("exporting", options.output != "-" || isatty(STDOUT_FILENO) == 0)
                 .callback());
  report_on(trace);
  return 0;
}

}  // namespace

Action define_export(CLI::App& app) {
  const auto options = std::make_shared<ExportOptions>();
  options->reading.define(app);
  app.add_option("--to", options->format, "The format")
      ->transform(one_of(exporting::kTraceFormats))
      ->required();
  app.add_option("-o,--output", options->output,
                 "The file or folder to write, or - for standard output")
      ->required();
  return [options] { return run_export(*options); };
}

}  // namespace furrow::cli
