#include <pwd.h>
#include <unistd.h>

#include <cstdio>
#include <memory>
#include <optional>

#include "base/process_status.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/opening.h"
#include "cli/reading.h"
#include "output/report/browser.h"
#include "output/report/server.h"
#include "output/report/site.h"

namespace furrow::cli {
namespace {

struct ViewRequest {
  ReadingOptions reading;
  uint16_t port = 0;
  bool open = false;
};

std::string tunnel_command(uint16_t port) {
  const passwd* user = getpwuid(getuid());
  const std::string login = user == nullptr ? "" : std::string(user->pw_name) + '@';
  return fmt::format("ssh -N -L {0}:127.0.0.1:{0} {1}", port, shell_word(login + host_name()));
}

int run_view(const ViewRequest& options) {
  const auto opened = open_trace(options.reading.path);
  trace::Trace& trace = *opened;
  options.reading.apply_to(trace);
  report::Server server(options.port);
  const report::Site site(trace, ProgressLine("reading").callback());
  report_on(trace);

  std::optional<report::BrowserLaunch> browser;
  server.run(std::cref(site), [&] {
    say("from another machine, first run: " + tunnel_command(server.port()));
    say("serving this address until Ctrl-C; whoever has it can read the trace");
    if (std::puts(server.url().c_str()) < 0 || std::fflush(stdout) != 0) {
      throw Error("cannot write the address to standard output: {}", reason());
    }
    try {
      if (options.open) browser.emplace(server.url());
    } catch (const Error& error) {
      warn(error.what());
    }
  });
  return 0;
}

}  // namespace

Action define_view(CLI::App& app) {
  const auto options = std::make_shared<ViewRequest>();
  options->reading.define(app);
  app.add_option("--port", options->port, "The port on 127.0.0.1 [default: a free one]")
      ->check(CLI::Range(0, 65535).description(""))
      ->type_name("N");
  app.add_flag("--open", options->open, "Open the page in this machine's browser");
  return [options] { return run_view(*options); };
}

}  // namespace furrow::cli
