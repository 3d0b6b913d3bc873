#include <memory>

#include "base/units.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "import/job/job.h"
#include "output/staged.h"
#include "trace/format/folder.h"

namespace furrow::cli {
namespace {

namespace fs = std::filesystem;

struct ImportRequest {
  std::vector<std::string> files;
  std::string output;
  bool force = false;
};

fs::path default_trace_name(const fs::path& file) {
  fs::path name = fs::absolute(file / "").lexically_normal().parent_path().filename();
  if (name.extension() == ".gz") name.replace_extension();
  return name.replace_extension(".furrow");
}

int run_import(const ImportRequest& options) {
  output::clean_up_on_signals();
  const fs::path folder =
      options.output.empty() ? default_trace_name(options.files[0]) : fs::path(options.output);
  // It may replace what `record` would, and no more.
  if (std::error_code ignored; fs::exists(folder, ignored) && !fs::is_empty(folder, ignored))
    trace::begin_trace(folder, options.force, false).abandon();
  output::Staged staged(folder, trace::holds_only_a_trace);

  const import::Sources sources =
      import::find_sources({options.files.begin(), options.files.end()}, staged.path());
  std::vector<fs::path> streams;
  while (streams.size() < sources.files.size())
    streams.push_back(staged.path() /
                      fmt::format("{:05}{}", streams.size(), trace::kStreamExtension));
  import::import_job(sources, streams, staged.path(), ProgressLine("importing").callback());
  staged.commit();

  const trace::Trace trace(folder);
  report_on(trace);
  say(fmt::format("wrote {}: {}{}, {}", folder.string(), counted(trace.events, "event"),
                  trace.samples == 0 ? "" : " and " + counted(trace.samples, "sample"),
                  readable_bytes(trace.bytes)));
  return 0;
}

}  // namespace

Action define_import(CLI::App& app) {
  const auto options = std::make_shared<ImportRequest>();
  app.add_option("files", options->files, "The files of one job, or their folder")->required();
  app.add_option("-o,--output", options->output, "The trace's folder [default: FILE.furrow]");
  app.add_flag("--force", options->force, "Replace a trace that is already there");
  return [options] { return run_import(*options); };
}

}  // namespace furrow::cli
