#include <memory>

#include "base/units.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "record/launch/remote.h"
#include "trace/format/folder.h"

namespace furrow::cli {
namespace {

int run_recover(const std::string& path) {
  collector::finish_removals();
  size_t recovered = 0;
  size_t failed = 0;
  for (const launch::LocalSession& session : launch::sessions_of(trace::list_streams(path))) {
    try {
      if (launch::recover(session)) ++recovered;
    } catch (const Error& error) {
      say(fmt::format("cannot recover {}: {}", session.stream.string(), error.what()));
      ++failed;
    }
  }
  if (failed != 0) return 1;

  const trace::Trace trace(path);
  const std::string others = advice_for_other_nodes(trace, "recover");
  const auto is_cut = [](const trace::Stream& stream) { return !stream.outcome; };
  if (recovered != 0) {
    say(fmt::format("recovered {}; the trace has {} and {}", counted(recovered, "stream"),
                    counted(trace.events, "event"), counted(trace.samples, "sample")));
    if (!others.empty()) say(others);
  } else if (std::ranges::none_of(trace.streams, is_cut)) {
    say(path + " has its end, so there is nothing to recover");
  } else if (!others.empty()) {
    throw Error("this machine has no rings of {}; {}", path, others);
  } else {
    throw Error(
        "the rings of {} are not in {}; the trace can be read as it is, and lacks about its last "
        "second at most. If it was recorded with FURROW_SHM_DIR, set that again",
        path, collector::shared_memory_root().string());
  }
  return 0;
}

}  // namespace

Action define_recover(CLI::App& app) {
  const auto path = std::make_shared<std::string>();
  app.add_option("trace", *path, "The folder that `furrow record` made")->required();
  return [path] { return run_recover(*path); };
}

}  // namespace furrow::cli
