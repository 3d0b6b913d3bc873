#include <memory>

#include "base/units.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/opening.h"
#include "cli/reading.h"
#include "output/output.h"
#include "output/report/html.h"

namespace furrow::cli {
namespace {

struct ReportRequest {
  ReadingOptions reading;
  std::string output;
};

// In the working folder, and named for the trace: "runs/a.furrow/" gives "a.furrow.html".
std::string default_report_name(const trace::Trace& trace) {
  const auto path = std::filesystem::absolute(trace.path / "").lexically_normal();
  return path.parent_path().filename().string() + ".html";
}

int run_report(const ReportRequest& options) {
  output::clean_up_on_signals();
  const auto opened = open_trace(options.reading.path);
  trace::Trace& trace = *opened;
  options.reading.apply_to(trace);
  const std::string path = options.output.empty() ? default_report_name(trace) : options.output;
  output::Output output(path, trace);
  const report::Contents contents =
      report::read_contents(trace, {}, ProgressLine("reading").callback());
  output.buffer() = report::page_html(trace, contents, {trace, contents}, report::Delivery::kFile);
  const size_t bytes = output.buffer().size();
  output.commit();
  report_on(trace);
  if (path != "-")
    say(fmt::format("wrote {} ({}); open it in a browser", path, readable_bytes(bytes)));
  return 0;
}

}  // namespace

Action define_report(CLI::App& app) {
  const auto options = std::make_shared<ReportRequest>();
  options->reading.define(app);
  app.add_option("-o,--output", options->output,
                 "The file to write [default: the trace's name, with .html added]");
  return [options] { return run_report(*options); };
}

}  // namespace furrow::cli
