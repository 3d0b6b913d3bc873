#include "output/render/status.h"

#include <memory>

#include "analysis/diagnose/deadlock/hangs.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/reading.h"
#include "record/launch/remote.h"
#include "trace/format/folder.h"

namespace furrow::cli {
namespace {

struct StatusRequest {
  ReadingOptions reading;
  std::string format = "text";
};

output::Status::State state_of(const trace::Trace& trace) {
  using enum output::Status::State;
  if (std::ranges::any_of(trace.streams, &trace::Stream::is_being_written)) return kRecording;
  const auto has_end = [](const trace::Stream& stream) { return stream.outcome.has_value(); };
  return std::ranges::all_of(trace.streams, has_end) ? kEnded : kCutOff;
}

// Whichever names are shown, a hang is judged from all.
std::vector<analysis::Finding> hangs_in(trace::Trace& trace) {
  const trace::Filter asked = trace.filter;
  trace.filter.domains = trace.filter.included = trace.filter.excluded = {};
  cluster::RankGroup alone;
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
  output::Output output("-", trace);
  const output::Status status{state_of(trace), analysis::thread_statuses(trace), hangs_in(trace)};
  row_named(output::kStatusFormats, options.format).write(trace, status, output);
  output.commit();
  std::erase_if(trace.notices, [](const auto& notice) { return notice.is(Notice::kUnderWay); });
  report_on(trace, true);
  return 0;
}

}  // namespace

Action define_status(CLI::App& app) {
  const auto options = std::make_shared<StatusRequest>();
  options->reading.define(app, ReadingOptions::Times::kAll);
  add_format_option(app, options->format, output::kStatusFormats);
  return [options] { return run_status(*options); };
}

}  // namespace furrow::cli
