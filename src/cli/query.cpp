#include <memory>

#include "base/units.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/opening.h"
#include "cli/reading.h"
#include "output/query/answer.h"
#include "output/staged.h"

namespace furrow::cli {
namespace {

struct QueryRequest {
  ReadingOptions reading;
  std::string sql;
  std::string format = "text";
  std::string output = "-";
  bool stats = false;
};

// Returns how many chunks it decoded.
uint64_t write_answer(trace::Trace& trace, const QueryRequest& options) {
  output::Output output(options.output, trace);
  ProgressLine progress("querying", !output.is_terminal());
  query::Query query(trace, options.sql, progress.callback());
  row_named(query::kAnswerFormats, options.format).write(query, output);
  output.commit();
  return query.chunks_decoded();
}

int run_query(const QueryRequest& options) {
  output::clean_up_on_signals();
  const auto opened = open_trace(options.reading.path);
  trace::Trace& trace = *opened;
  options.reading.apply_to(trace);
  const uint64_t decoded = write_answer(trace, options);
  report_on(trace);
  if (options.stats) {
    const uint64_t chunks = sum_of(trace.threads, [](const auto& of) { return of.chunks.size(); });
    say("decoded " + readable_count(decoded) + " of " + counted(chunks, "chunk"));
  }
  return 0;
}

}  // namespace

Action define_query(CLI::App& app) {
  const auto options = std::make_shared<QueryRequest>();
  options->reading.define(app);
  app.add_option("sql", options->sql,
                 "One SELECT on the tables ranges, marks, counters, threads, summary, samples, "
                 "stacks, frames, functions and sampled_threads")
      ->required();
  add_format_option(app, options->format, query::kAnswerFormats, "How to write the rows");
  add_output_option(app, options->output);
  app.add_flag("--stats", options->stats, "Say how much of the trace was decoded");
  return [options] { return run_query(*options); };
}

}  // namespace furrow::cli
