#include "record/launch/recording.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <optional>

#include "base/process_status.h"
#include "record/collector/calibration.h"
#include "record/launch/clock_exchange.h"
#include "record/launch/environment.h"
#include "record/launch/error_pipe.h"
#include "record/launch/job.h"
#include "record/launch/program.h"
#include "record/launch/sampler_process.h"
#include "record/launch/signal_relay.h"
#include "trace/format/folder.h"

namespace furrow::launch {
namespace {

using Clock = std::chrono::steady_clock;

std::filesystem::path program_of(const Recording& recording) {
  return recording.program.empty() ? find_program(recording.command[0]) : recording.program;
}

trace::Membership with_clock(trace::Membership place) {
  place.clock = collector::clock_identity();
  const std::chrono::nanoseconds unix_time = std::chrono::system_clock::now().time_since_epoch();
  place.clock_ns = ring::monotonic_ns();
  place.unix_time_ns = static_cast<uint64_t>(unix_time.count());
  return place;
}

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& string : strings) pointers.push_back(const_cast<char*>(string.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

pid_t start_program(const std::filesystem::path& program, const std::vector<std::string>& command,
                    const std::vector<std::string>& environment, SignalRelay& signals,
                    const ring::Settings& settings) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw CannotRun(command[0], errno);
  const File failure_in(ends[0]);
  File failure_out(ends[1]);

  const std::vector<char*> arguments = pointers_to(command);
  const std::vector<char*> variables = pointers_to(environment);
  const pid_t pid = signals.start([&] {
    settings.allow_reader();
    execvpe(program.c_str(), arguments.data(), variables.data());
    const int error = errno;
    _exit(failure_out.write(trace::bytes_of(error)) ? 127 : 126);
  });
  if (pid < 0) throw CannotRun(command[0], errno);
  failure_out = File();
  if (int error = 0; read(failure_in.fd(), &error, sizeof error) == sizeof error) {
    waitpid(pid, nullptr, 0);
    throw CannotRun(command[0], error);
  }
  return pid;
}

bool has_children() {
  siginfo_t info{};
  return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

// Watches over the program, and then over the orphans that it leaves.
class Supervisor {
 public:
  Supervisor(SignalRelay& signals, CollectorProcess& collector,
             std::optional<ClockExchange>& clocks, const Warn& warn)
      : signals_(signals), collector_(collector), clocks_(clocks), warn_(warn) {}
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor() { errors_.reopen(); }

  // A rank's standard error stays open, since a launcher takes its end for the rank's.
  trace::Outcome wait_for(pid_t program, bool is_rank) {
    for (Clock::time_point next_look;;) {
      if (const auto outcome = signals_.follow()) return *outcome;
      const bool watches_errors = !is_rank && errors_.needs_watching();
      if (watches_errors && Clock::now() >= next_look) {
        errors_.follow(program);
        next_look = Clock::now() + std::chrono::milliseconds(kLookEveryMs);
      }
      if (collector_.is_program_running()) collector_.replace_earlier_trace(warn_);
      const int timeout_ms = watches_errors ? kLookEveryMs : signals_.timeout_ms();
      sleep(collector_.has_replaced() ? timeout_ms : 2);
    }
  }

  // Returns whether they all ended.
  bool wait_for_orphans(std::chrono::duration<double> patience) {
    const Clock::time_point began = Clock::now();
    while (true) {
      const bool interrupted = signals_.is_asked_to_end();
      if (!has_children()) return true;
      const std::chrono::duration<double, std::milli> left = patience - (Clock::now() - began);
      if (interrupted || left.count() <= 0) return false;
      sleep(static_cast<int>(std::min(left.count() + 1, 1000.0)));
    }
  }

 private:
  void sleep(int timeout_ms) {
    if (const int due_ms = clocks_ ? clocks_->work() : -1; due_ms >= 0) {
      timeout_ms = timeout_ms < 0 ? due_ms : std::min(timeout_ms, due_ms);
    }
    std::array<pollfd, 3> watched = {{{signals_.fd(), POLLIN, 0},
                                      {collector_.fd(), POLLIN, 0},
                                      {clocks_ ? clocks_->fd() : -1, POLLIN, 0}}};
    poll(watched.data(), watched.size(), timeout_ms);
    if (clocks_) clocks_->work();  // first, since any delay here is an error of the measure
    collector_.pass_on_messages(
        [this](const std::string& message) { errors_.borrow([&] { warn_(message); }); });
  }

  SignalRelay& signals_;
  CollectorProcess& collector_;
  std::optional<ClockExchange>& clocks_;
  const Warn& warn_;
  ErrorPipe errors_;
};

// A process reports to one supervisor, the innermost. If this supervisor is itself being recorded,
// that trace gets a notice of what it lacks.
void tell_outer_recording(const Recording& recording, const std::filesystem::path& program) try {
  const char* outer = std::getenv(ring::kSessionVariable);
  if (outer == nullptr) return;
  std::error_code ignored;
  const std::string what = fmt::format(
      "{}, which another `furrow record` inside this run wrote to {}", program.filename().string(),
      recording.results.empty() ? absolute(recording.trace, ignored).lexically_normal().string()
                                : recording.results);
  collector::SessionFolder(std::filesystem::path(outer))
      .control()
      .remark(Notice::kNotFollowed, what);
} catch (const Error&) {
  return;  // that recording has ended
}

}  // namespace

void fill_standard_descriptors() {
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; ++fd) {
    if (fcntl(fd, F_GETFD) < 0) open("/dev/null", O_RDWR | O_CLOEXEC);
  }
}

void run_unrecorded(const Recording& recording) {
  execvp(program_of(recording).c_str(), pointers_to(recording.command).data());
  throw CannotRun(recording.command[0], errno);
}

void record_running(pid_t pid, const Recording& recording, const Warn& warn) {
  const sigset_t endings = signal_set({SIGINT, SIGTERM, SIGHUP, SIGQUIT});
  sigprocmask(SIG_BLOCK, &endings, nullptr);
  const ring::Settings& settings = recording.settings;
  const CollectorJob job{recording.command,
                         {},
                         {},
                         settings.clock,
                         collector::calibrate(settings.clock),
                         with_clock(recording.place),
                         recording.limits};
  collector::SessionFolder session(settings);
  trace::NewStream stream =
      trace::begin_trace(recording.trace, recording.force, recording.limits.keeps_last());
  CollectorProcess collector(session, stream, job, warn);
  SamplerProcess sampler(session, recording.sample_rate.value_or(sampler::kDefaultRate), false);
  collector.replace_earlier_trace(warn);
  sampler.start({.program = pid, .is_new = false, .allows_ptrace = recording.allows_ptrace});

  const timespec nap{0, 20'000'000};
  while (sigtimedwait(&endings, nullptr, &nap) < 0 && ProcessStatus(pid).is_alive() &&
         ring::monotonic_ns() < settings.selection.until_ns)
    collector.pass_on_messages(warn);
  sampler.finish();
  collector.finish({}, false, warn);
}

trace::Outcome record(const Recording& recording, const Warn& warn, trace::NewStream stream) {
  std::optional<collector::SessionFolder> session;  // removed last, since that takes descriptors
  // Until the program runs, a failure leaves the trace's folder as it was.
  auto abandon = std::mem_fn(&trace::NewStream::abandon);
  std::unique_ptr<trace::NewStream, decltype(abandon)> abandonment(&stream, abandon);
  fill_standard_descriptors();
  ring::Settings settings = recording.settings;
  settings.offers_roctx = !finds_own_roctx(recording.command);
  const std::filesystem::path program = program_of(recording);
  const Rank rank = recording.place.rank;
  const CollectorJob job{
      recording.command, obstacles_in_environment(settings),   obstacle_to_tracing(program),
      settings.clock,    collector::calibrate(settings.clock), with_clock(recording.place),
      recording.limits};

  SignalRelay signals;
  session.emplace(settings);
  const std::vector<std::string> environment =
      traced_environment(session->path(), settings, recording.invitation, recording.command);
  if (!stream.file)
    stream = trace::begin_trace(recording.trace, recording.force, recording.limits.keeps_last());
  CollectorProcess collector(*session, stream, job, warn);
  if (recording.place.is_first()) {
    std::ranges::for_each(job.warnings, warn);
    if (job.obstacle) warn("cannot record " + *job.obstacle);
  }

  std::optional<SamplerProcess> sampler;
  if (recording.sample_rate) sampler.emplace(*session, *recording.sample_rate, rank.is_known());

  // A shell may have left us children of its own, as in `2> >(tee log)`. Orphans of the program
  // cannot be told from those, and are then not waited for.
  const bool waits_for_orphans = !has_children() && prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
  pid_t pid = 0;
  try {
    pid = start_program(program, recording.command, environment, signals,
                        session->control().settings);
  } catch (const CannotRun&) {
    collector.finish({}, false, warn);
    throw;
  }
  std::ignore = abandonment.release();
  // Whoever is at the other end of the program's pipes must see them close when it closes them.
  drop_descriptors({STDIN_FILENO, STDOUT_FILENO},
                   {signals.fd(), signals.witness_fd(), collector.fd(), collector.stream_fd(),
                    session->lock().fd(), line_to_launcher(), sampler ? sampler->fd() : -1});
  if (sampler) {
    sampler->start({.program = pid,
                    .adopter = waits_for_orphans ? getpid() : 0,
                    .allows_ptrace = recording.allows_ptrace});
  }
  collector.program_started(pid);
  if (!recording.force) collector.replace_earlier_trace(warn);
  tell_outer_recording(recording, program);

  std::optional<ClockExchange> clocks;
  if (rank.is_known()) use_any_core();
  if (rank.is_known() && recording.measures_clocks) {
    clocks.emplace(recording.trace, job.place, job_is_on_one_node(),
                   [&collector](const trace::Exchange& exchange) { collector.keep(exchange); });
  }
  trace::Outcome outcome;
  bool outlived = false;
  {
    Supervisor supervisor(signals, collector, clocks, warn);
    outcome = supervisor.wait_for(pid, rank.is_known());
    outlived = waits_for_orphans && !supervisor.wait_for_orphans(recording.linger);
  }
  if (sampler) sampler->finish();
  if (clocks) clocks->finish();
  if (!collector.has_replaced() && !collector.is_program_running() && outcome.code == 127) {
    collector.finish(outcome, false, warn);
    stream.abandon();
    throw CannotRun(recording.command[0]);
  }
  collector.replace_earlier_trace(warn);
  collector.finish(outcome, outlived, warn);
  return outcome;
}

}  // namespace furrow::launch
