#include "record/launch/collector_process.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <cstring>

#include "base/error.h"
#include "base/process_status.h"
#include "record/collector/collector.h"

namespace furrow::launch {
namespace {

struct Order {
  pid_t program = 0;
  trace::Outcome outcome;
  bool finish = false;
  bool outlived = false;
};

constexpr std::string_view kReady = "\n";  // any other message is for the user

static_assert(sizeof(Order) != sizeof(trace::Exchange), "messages are told apart by their size");

// A launcher waits until a rank's standard error is closed. With this copy of it, it waits for the
// stream too, even after it has killed the rank.
File tether_to_launcher(const CollectorJob& job) {
  return job.place.rank.is_known() ? File(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)) : File();
}

void describe_run(trace::StreamWriter& stream, const CollectorJob& job) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  stream.run(job.command, host.data(), job.place.unix_time_ns, job.start.ticks);
  stream.membership(job.place);
  for (const std::string& warning : job.warnings) stream.notice(Notice::kUntraceable, 1, warning);
  if (job.obstacle) stream.notice(Notice::kNotFollowed, 1, *job.obstacle);
}

void collect(collector::Collector& collector, trace::StreamWriter& stream, const CollectorJob& job,
             Order order, Channel& supervisor) {
  bool error_reported = false;
  const auto report_error = [&] {
    if (stream.error() == 0 || std::exchange(error_reported, true)) return;
    supervisor.send(
        fmt::format("cannot write the trace: {}; it ends here", reason(stream.error())));
  };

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
    if (supervisor.is_closed() && !collector.has_processes() &&
        !ProcessStatus(order.program).is_alive() && !collector.has_sampler())
      break;
  }
  if (order.outlived || collector.has_running_processes()) stream.notice(Notice::kOutlived, 1);
  if (job.place.rank.is_known())
    stream.membership(job.place);  // again, in case the first is damaged
  collector.finish(order.outcome);
  report_error();
}

}  // namespace

CollectorProcess::CollectorProcess(collector::SessionFolder& session, trace::NewStream& stream,
                                   const CollectorJob& job, const Warn& warn)
    : session_(session), stream_(stream), job_(job) {
  start(false);
  while (const auto message = helper_->await_message()) {
    if (*message == kReady) return;
    warn(*message);
  }
  throw Error("the collector ended as it started");
}

// Where it is now: it may be a draft still, and its folder may have been moved.
std::filesystem::path CollectorProcess::stream_path() const {
  std::error_code ignored;
  return std::filesystem::read_symlink(fmt::format("/proc/self/fd/{}", stream_fd()), ignored);
}

void CollectorProcess::start(bool is_successor) {
  const auto run = [&](Channel& channel) {
    settle_in(job_.place.rank.is_known());
    const auto path = stream_path().replace_filename(stream_.path.filename());
    if (is_successor) {
      trace::StreamWriter stream;
      collector::Collector collector(session_, stream, path);
      collect(collector, stream, job_, {program_, {}}, channel);
    } else {
      // A copy, since the first must keep its lock while the stream goes on in parts.
      trace::StreamWriter stream{File(dup(stream_fd()))};
      describe_run(stream, job_);
      collector::Collector collector(session_, job_.clock, job_.start, stream, {path, job_.limits});
      session_.label(stream_path());
      channel.send(kReady);
      collect(collector, stream, job_, {}, channel);
    }
    // The supervisor may have been killed just as the program started.
    if (session_.control().rings_ready != 0) stream_.replace_earlier();
    session_.remove();
  };
  const File tether = tether_to_launcher(job_);
  started_ns_ = ring::monotonic_ns();
  helper_.emplace("furrow-collect",
                  std::initializer_list<int>{session_.lock().fd(), tether.fd(), stream_fd()}, run);
}

bool CollectorProcess::replace(const Warn& warn) {
  if (std::exchange(is_over_, true)) return false;
  // What kills each at once is likely to be in the events that the next would read again.
  constexpr int kMostQuickDeaths = 5;
  constexpr uint64_t kQuickNs = 2'000'000'000;
  quick_deaths_ = ring::monotonic_ns() - started_ns_ < kQuickNs ? quick_deaths_ + 1 : 0;
  const int status = helper_->join();
  if (WIFSIGNALED(status) && session_.control().closed == 0) {
    is_over_ = quick_deaths_ > kMostQuickDeaths;
    warn(fmt::format("the collector was ended by signal {} ({}); {}", WTERMSIG(status),
                     strsignal(WTERMSIG(status)),
                     is_over_ ? "the trace stops there" : "another takes over"));
  }
  try {
    if (!is_over_) start(true);
  } catch (const Error& error) {
    warn(error.what());
    is_over_ = true;
  }
  if (!is_over_) return true;
  session_.drop_lock();  // or the program would wait for a collector
  stream_.file = File();
  return false;
}

void CollectorProcess::pass_on_messages(const Warn& warn) {
  if (is_over_) return;
  while (const auto message = helper_->channel().receive(false)) warn(*message);
  if (helper_->channel().is_closed()) replace(warn);
}

void CollectorProcess::program_started(pid_t pid) {
  program_ = pid;
  helper_->channel().send(trace::bytes_of(Order{pid, {}}));
}

bool CollectorProcess::is_program_running() const {
  return job_.obstacle || session_.control().start_costs.programs.count != 0;
}

void CollectorProcess::replace_earlier_trace(const Warn& warn) {
  if (std::exchange(has_replaced_, true)) return;
  try {
    stream_.replace_earlier();
  } catch (const Error& error) {
    warn(error.what());
  }
  if (!stream_.draft.empty()) session_.label(stream_path());
}

void CollectorProcess::keep(const trace::Exchange& exchange) {
  if (!is_over_) helper_->channel().send(trace::bytes_of(exchange), false);
}

void CollectorProcess::finish(trace::Outcome outcome, bool outlived, const Warn& warn) {
  if (is_over_) return;
  do {
    helper_->continue_if_stopped();  // or the channel may have no room
    helper_->channel().send(trace::bytes_of(Order{0, outcome, true, outlived}));
    session_.control().collector_bell.ring();
    while (const auto message = helper_->await_message()) warn(*message);
  } while (replace(warn));
}

}  // namespace furrow::launch
