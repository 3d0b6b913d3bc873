#include <memory>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/reading.h"
#include "export/formats.h"

namespace furrow::cli {
namespace {

struct ExportOptions {
  ReadingOptions reading;
  std::string format;
  std::string output;
};

int run_export(const ExportOptions& options) {
  const exporting::TraceFormat& format = row_named(exporting::kTraceFormats, options.format);
  trace::Trace trace(options.reading.path);
  options.reading.apply_to(trace);
  exporting::Output output(options.output, trace);
  if (format.is_binary && output.is_terminal()) {
    throw Error("{} is binary, and the output is a terminal; name a file with -o", format.name);
  }
  format.write(trace, output, ProgressLine("exporting", !output.is_terminal()).callback());
  output.commit();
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
  app.add_option("-o,--output", options->output, "The file to write, or - for standard output")
      ->required();
  return [options] { return run_export(*options); };
}

}  // namespace furrow::cli
