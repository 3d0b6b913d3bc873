#include <fmt/ranges.h>
#include <unistd.h>

#include <memory>

#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/opening.h"
#include "cli/reading.h"
#include "output/export/formats.h"
#include "trace/cluster/shared_trace.h"

namespace furrow::cli {
namespace {

struct ExportOptions {
  ReadingOptions reading;
  std::string format;
  std::string output;
};

// Empty if the ranks can divide the work.
std::string why_serial(const output::TraceFormat& format, const std::string& output) {
  if (format.parallel == output::ParallelWrite::kNever) {
    return fmt::format("{} has one writer", format.name);
  }
  std::error_code ignored;
  const bool is_stream = output == "-" || std::filesystem::is_other(output, ignored);
  return format.parallel == output::ParallelWrite::kIntoPlainFile && is_stream
             ? "the ranks can only share a plain file; name one with -o"
             : "";
}

// Says why a file is empty, if the trace has only what its format cannot hold.
void explain_mismatch(const output::TraceFormat& format, const trace::Trace& trace) {
  using output::Holds;
  if (format.holds == Holds::kSamples && trace.samples == 0 && trace.events != 0) {
    warn(fmt::format("{} holds only samples, and the trace has none{}", format.name,
                     trace.has(Notice::kImported)
                         ? ""
                         : ": the run was too short, or was recorded without sampling"));
  } else if (format.holds == Holds::kEvents && trace.events == 0 && trace.samples != 0) {
    std::vector<std::string_view> others;
    for (const output::TraceFormat& other : output::kTraceFormats) {
      if (other.holds != Holds::kEvents) others.push_back(other.name);
    }
    warn(fmt::format("the trace has only samples, which {} does not hold; these formats do: {}",
                     format.name, fmt::join(others, ", ")));
  }
}

void write_export(cluster::RankGroup& writers, const output::TraceFormat& format,
                  const ExportOptions& options) {
  const auto trace = open_shared_trace(writers, options.reading.path);
  options.reading.apply_to(*trace);
  const bool shows_progress =
      writers.is_first() && (options.output != "-" || isatty(STDOUT_FILENO) == 0);
  format.write(writers, *trace, options.output,
               ProgressLine("exporting", shows_progress).callback());
  cluster::pool_faults(writers, *trace);
  if (!writers.is_first()) return;
  report_on(*trace);
  explain_mismatch(format, *trace);
}

int run_export(const ExportOptions& options) {
  const output::TraceFormat& format = row_named(output::kTraceFormats, options.format);
  const std::string why = rank_group().broadcast(why_serial(format, options.output));
  if (rank_group().size() == 1 || why.empty()) {
    write_export(rank_group(), format, options);
  } else if (rank_group().is_first()) {
    say("rank 0 exports alone, because " + why);
    cluster::RankGroup alone;
    write_export(alone, format, options);
  }
  return 0;
}

}  // namespace

Action define_export(CLI::App& app) {
  const auto options = std::make_shared<ExportOptions>();
  options->reading.define(app);
  app.add_option("--to", options->format, "The format")
      ->transform(one_of(output::kTraceFormats))
      ->required();
  app.add_option("-o,--output", options->output,
                 "The file or folder to write, or - for standard output")
      ->required();
  return [options] { return run_export(*options); };
}

}  // namespace furrow::cli
