#include <unistd.h>

#include <memory>

#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/reading.h"
#include "cli/team.h"
#include "cluster/shared_trace.h"
#include "export/formats.h"

namespace furrow::cli {
namespace {

struct ExportOptions {
  ReadingOptions reading;
  std::string format;
  std::string output;
};

// Empty if the team can divide the work.
std::string why_undivided(const exporting::TraceFormat& format, const std::string& output) {
  if (format.division == exporting::Division::kNever) {
    return fmt::format("{} has one writer", format.name);
  }
  std::error_code ignored;
  const bool is_stream = output == "-" || std::filesystem::is_other(output, ignored);
  return format.division == exporting::Division::kIntoPlainFile && is_stream
             ? "the ranks can only share a plain file; name one with -o"
             : "";
}

void write_export(cluster::Team& writers, const exporting::TraceFormat& format,
                  const ExportOptions& options) {
  const auto trace = cluster::open_trace(writers, options.reading.path);
  options.reading.apply_to(*trace);
  const bool shows_progress =
      writers.is_first() && (options.output != "-" || isatty(STDOUT_FILENO) == 0);
  format.write(writers, *trace, options.output,
               ProgressLine("exporting", shows_progress).callback());
  cluster::pool_faults(writers, *trace);
  if (writers.is_first()) report_on(*trace);
}

int run_export(const ExportOptions& options) {
  const exporting::TraceFormat& format = row_named(exporting::kTraceFormats, options.format);
  const std::string why = team().broadcast(why_undivided(format, options.output));
  if (team().size() == 1 || why.empty()) {
    write_export(team(), format, options);
  } else if (team().is_first()) {
    say("rank 0 exports alone, because " + why);
    cluster::Team alone;
    write_export(alone, format, options);
  }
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
