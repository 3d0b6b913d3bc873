#include <memory>

#include "base/units.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/reading.h"
#include "export/staged.h"
#include "query/answer.h"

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
  exporting::Output output(options.output, trace);
  ProgressLine progress("querying", !output.is_terminal());
  query::Query query(trace, options.sql, progress.callback());
  row_named(query::kAnswerFormats, options.format).write(query, output);
  output.commit();
  return query.chunks_decoded();
}

int run_query(const QueryRequest& options) {
  exporting::clean_up_on_signals();
  trace::Trace trace(options.reading.path);
  options.reading.apply_to(trace);
  const uint64_t decoded = write_answer(trace, options);
  report_on(trace);
  if (options.stats) {
    uint64_t chunks = 0;
    for (const trace::Thread& thread : trace.threads) chunks += thread.chunks.size();
    say("decoded " + readable_count(decoded) + " of " + counted(chunks, "chunk"));
  }
  return 0;
}

}  // namespace

Action define_query(CLI::App& app) {
  const auto options = std::make_shared<QueryRequest>();
  options->reading.define(app);
  app.add_option("sql", options->sql,
                 "One SELECT on the tables ranges, marks, counters, threads and summary")
      ->required();
  app.add_option("--format", options->format, "How to write the rows")
      ->transform(one_of(query::kAnswerFormats))
      ->capture_default_str();
  app.add_option("-o,--output", options->output, "The file to write [default: standard output]");
  app.add_flag("--stats", options->stats, "Say how much of the trace was decoded");
  return [options] { return run_query(*options); };
}

}  // namespace furrow::cli
