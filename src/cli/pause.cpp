// `pause` and `resume`.
#include <memory>

#include "base/units.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "record/launch/remote.h"
#include "trace/format/folder.h"

namespace furrow::cli {
namespace {

int run_switch(const std::string& path, launch::Request request) {
  const bool is_pause = request == launch::Request::kPause;
  const auto sessions = launch::sessions_of(trace::list_streams(path));
  const launch::Answers answers = launch::ask(sessions, request);
  const std::string others =
      advice_for_other_nodes(trace::Trace(path), is_pause ? "pause" : "resume");
  if (answers.done + answers.silent == 0)
    throw Error("{} is not being recorded{}", path,
                others.empty() ? "" : " on this machine; " + others);
  if (answers.silent != 0)
    throw Error(
        "the collector does not answer: it is stopped, or waits for its disk; it will obey when it "
        "goes on");
  if (answers.full != 0 && !is_pause)
    throw Error("the trace has reached its --max-size, so it cannot be resumed");
  say(fmt::format("{} {}", is_pause ? "paused" : "resumed",
                  answers.done == 1 ? path : counted(answers.done, "stream")));
  if (!others.empty()) warn(others);
  return 0;
}

Action define_switch(CLI::App& app, launch::Request request) {
  const auto path = std::make_shared<std::string>();
  app.add_option("trace", *path, "The folder that `furrow record` is writing")->required();
  return [path, request] { return run_switch(*path, request); };
}

}  // namespace

Action define_pause(CLI::App& app) { return define_switch(app, launch::Request::kPause); }
Action define_resume(CLI::App& app) { return define_switch(app, launch::Request::kResume); }

}  // namespace furrow::cli
