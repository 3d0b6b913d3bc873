#include "export/status.h"

#include <memory>

#include "analysis/deadlock/hangs.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/reading.h"
#include "launch/remote.h"
#include "trace/folder.h"

namespace furrow::cli {
namespace {

struct StatusRequest {
  ReadingOptions reading;
  std::string format = "text";
};

exporting::Status::State state_of(const trace::Trace& trace) {
  using enum exporting::Status::State;
  if (std::ranges::any_of(trace.streams, &trace::Stream::is_being_written)) return kRecording;
  const auto has_end = [](const trace::Stream& stream) { return stream.outcome.has_value(); };
  return std::ranges::all_of(trace.streams, has_end) ? kEnded : kCutOff;
}

// Whichever names are shown, a hang is judged from all.
std::vector<analysis::Finding> hangs_in(trace::Trace& trace) {
  const trace::Filter asked = trace.filter;
  trace.filter.domains = trace.filter.included = trace.filter.excluded = {};
  cluster::Team alone;
  std::vector<analysis::Finding> hangs = analysis::find_hangs(alone, trace);
  trace.filter = asked;
  return hangs;
}

int run_status(const StatusRequest& options) {
  const auto sessions = launch::sessions_of(trace::list_streams(options.reading.path));
  if (launch::ask(sessions, launch::Request::kFlush).silent != 0)
    warn("a collector does not answer, so this may be old; it is stopped, or waits for its disk");
  trace::Trace trace(options.reading.path);
  options.reading.apply_to(trace);
  exporting::Output output("-", trace);
  const exporting::Status status{state_of(trace), analysis::find_whereabouts(trace),
                                 hangs_in(trace)};
  row_named(exporting::kStatusFormats, options.format).write(trace, status, output);
  output.commit();
  std::erase_if(trace.notices, [](const trace::NoticeEntry& notice) {
    return notice.key == spec_of(Notice::kUnderWay).key;
  });
  report_on(trace, true);
  return 0;
}

}  // namespace

Action define_status(CLI::App& app) {
  const auto options = std::make_shared<StatusRequest>();
  options->reading.define(app, ReadingOptions::Times::kAll);
  app.add_option("--format", options->format, "How to write it")
      ->transform(one_of(exporting::kStatusFormats))
      ->capture_default_str();
  return [options] { return run_status(*options); };
}

}  // namespace furrow::cli
