#include "launch/collector_process.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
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

static_assert(sizeof(Order) != sizeof(trace::Exchange), "messages are told apart by their size");

// A launcher waits until a rank's standard error is closed. With this copy of it, it waits for the
// stream too, even after it has killed the rank.
File tether_to_launcher(const CollectorJob& job) {
  return job.place.rank.is_known() ? File(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)) : File();
}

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
  stream.run(job.command, host.data(), job.place.unix_time_ns, job.start.ticks);
  stream.place(job.place);
  for (const std::string& warning : job.warnings) stream.notice(Notice::kUntraceable, 1, warning);
}

void collect(const collector::SessionFolder& session, File file, const CollectorJob& job,
             Channel& supervisor) {
  setpgid(0, 0);
  if (job.place.rank.is_known()) use_any_core();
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
      if (trace::Exchange exchange; message->size() == sizeof exchange) {
        std::memcpy(&exchange, message->data(), sizeof exchange);
        stream.exchange(exchange);
      } else {
        std::memcpy(&order, message->data(), std::min(sizeof order, message->size()));
      }
    }
    if (supervisor.is_closed() && !collector.has_processes() && !is_running(order.program)) break;
  }
  if (order.outlived || collector.has_running_processes()) stream.notice(Notice::kOutlived, 1);
  if (job.place.rank.is_known()) stream.place(job.place);  // again, in case the first is damaged
  collector.finish(order.outcome);
  report_error();
  session.remove();
}

}  // namespace

void use_any_core() {
  cpu_set_t all;
  std::memset(&all, 0xff, sizeof all);
  sched_setaffinity(0, sizeof all, &all);  // the kernel keeps it within the job's own
}

CollectorProcess::CollectorProcess(collector::SessionFolder& session, File stream,
                                   const CollectorJob& job)
    : CollectorProcess(session, session.take_lock(), tether_to_launcher(job), std::move(stream),
                       job) {}

CollectorProcess::CollectorProcess(collector::SessionFolder& session, File lock, File tether,
                                   File stream, const CollectorJob& job)
    : session_(session),
      helper_("furrow-collect", {lock.fd(), tether.fd(), stream.fd()},
              [&](Channel& channel) { collect(session, std::move(stream), job, channel); }) {}

void CollectorProcess::pass_on_messages(const Warn& warn) {
  while (const auto message = helper_.channel().receive(false)) warn(*message);
}

void CollectorProcess::program_started(pid_t pid) {
  helper_.channel().send(trace::bytes_of(Order{pid, {}}));
}

void CollectorProcess::keep(const trace::Exchange& exchange) {
  helper_.channel().send(trace::bytes_of(exchange), false);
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
