#include "launch/collector_process.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "base/error.h"
#include "collector/collector.h"

namespace furrow::launch {
namespace {

struct Order {
  pid_t program = 0;
  trace::Outcome outcome;
  bool finish = false;
  bool outlived = false;
};

// A zombie does not count: in a container there may be nobody to reap it.
bool is_running(pid_t pid) {
  std::string status;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", pid)), status);
  const size_t state = status.rfind(") ");
  return state != std::string::npos && status[state + 2] != 'Z';
}

void describe_run(trace::StreamWriter& stream, const CollectorJob& job) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  const std::chrono::nanoseconds unix_time = std::chrono::system_clock::now().time_since_epoch();
  stream.run(job.command, host.data(), static_cast<uint64_t>(unix_time.count()), job.start.ticks);
  for (const std::string& warning : job.warnings) stream.notice(Notice::kUntraceable, 1, warning);
}

void collect(const collector::SessionFolder& session, File file, const CollectorJob& job,
             Channel& supervisor) {
  setpgid(0, 0);
  unsetenv("DEBUGINFOD_URLS");  // or libdw would keep the program waiting for a download
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {  // one for each traced process
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }

  trace::StreamWriter stream(std::move(file));
  describe_run(stream, job);
  collector::Collector collector(session, job.clock, job.start, stream);
  bool error_reported = false;
  const auto report_error = [&] {
    if (stream.error() == 0 || std::exchange(error_reported, true)) return;
    supervisor.send(
        fmt::format("cannot write the trace: {}; it ends here", reason(stream.error())));
  };

  Order order;
  while (!order.finish) {
    collector.work();
    report_error();
    while (const auto message = supervisor.receive(false)) {
      std::memcpy(&order, message->data(), std::min(sizeof order, message->size()));
    }
    if (supervisor.is_closed() && !collector.has_processes() && !is_running(order.program)) break;
  }
  if (order.outlived || collector.has_running_processes()) stream.notice(Notice::kOutlived, 1);
  collector.finish(order.outcome);
  report_error();
  session.remove();
}

}  // namespace

CollectorProcess::CollectorProcess(collector::SessionFolder& session, File stream,
                                   const CollectorJob& job)
    : CollectorProcess(session, session.take_lock(), std::move(stream), job) {}

CollectorProcess::CollectorProcess(collector::SessionFolder& session, File lock, File stream,
                                   const CollectorJob& job)
    : session_(session), helper_("furrow-collect", {lock.fd(), stream.fd()}, [&](Channel& channel) {
        collect(session, std::move(stream), job, channel);
      }) {}

void CollectorProcess::pass_on_messages(const Warn& warn) {
  while (const auto message = helper_.channel().receive(false)) warn(*message);
}

void CollectorProcess::program_started(pid_t pid) {
  helper_.channel().send(trace::bytes_of(Order{pid, {}}));
}

void CollectorProcess::finish(trace::Outcome outcome, bool outlived, const Warn& warn) {
  helper_.channel().send(trace::bytes_of(Order{0, outcome, true, outlived}));
  session_.control().collector_bell.ring();
  while (const auto message = helper_.channel().receive(true)) warn(*message);
  if (const int status = helper_.join(); WIFSIGNALED(status)) {
    warn(fmt::format("the collector was ended by signal {} ({}); the trace stops there",
                     WTERMSIG(status), strsignal(WTERMSIG(status))));
  }
}

}  // namespace furrow::launch
