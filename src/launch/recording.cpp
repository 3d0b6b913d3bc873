#include "launch/recording.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>

#include "collector/calibration.h"
#include "launch/clock_exchange.h"
#include "launch/environment.h"
#include "launch/job.h"
#include "launch/program.h"
#include "launch/signal_relay.h"
#include "trace/folder.h"

namespace furrow::launch {
namespace {

using Clock = std::chrono::steady_clock;

std::filesystem::path program_of(const Recording& recording) {
  return recording.program.empty() ? find_program(recording.command[0]) : recording.program;
}

trace::Place with_clock(trace::Place place) {
  place.clock = collector::clock_identity();
  const std::chrono::nanoseconds unix_time = std::chrono::system_clock::now().time_since_epoch();
  place.clock_ns = ring::monotonic_ns();
  place.unix_time_ns = static_cast<uint64_t>(unix_time.count());
  return place;
}

std::vector<std::string> find_obstacles(const std::filesystem::path& program,
                                        const ring::Settings& settings) {
  std::vector<std::string> obstacles = obstacles_in_environment(settings);
  if (auto obstacle = obstacle_to_tracing(program)) obstacles.push_back(std::move(*obstacle));
  return obstacles;
}

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& string : strings) pointers.push_back(const_cast<char*>(string.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

pid_t start_program(const std::filesystem::path& program, const std::vector<std::string>& command,
                    const std::vector<std::string>& environment, const SignalRelay& signals) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw CannotRun(command[0], errno);
  const File failure_in(ends[0]);
  File failure_out(ends[1]);

  const pid_t pid = fork();
  if (pid < 0) throw CannotRun(command[0], errno);
  if (pid == 0) {
    signals.restore_in_child();
    execvpe(program.c_str(), pointers_to(command).data(), pointers_to(environment).data());
    const int error = errno;
    _exit(failure_out.write(trace::bytes_of(error)) ? 127 : 126);
  }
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

  trace::Outcome wait_for(pid_t program) {
    while (true) {
      if (const auto status = reap(program)) {
        if (WIFSIGNALED(*status)) return {trace::Outcome::Kind::kSignalled, WTERMSIG(*status)};
        return {trace::Outcome::Kind::kExited, WEXITSTATUS(*status)};
      }
      sleep(-1);
      signals_.relay(program);
    }
  }

  // Returns whether they all ended.
  bool wait_for_orphans(std::chrono::duration<double> patience) {
    const Clock::time_point began = Clock::now();
    for (bool interrupted = false;; interrupted = signals_.relay(0)) {
      reap(0);
      if (!has_children()) return true;
      const std::chrono::duration<double, std::milli> left = patience - (Clock::now() - began);
      if (interrupted || left.count() <= 0) return false;
      sleep(static_cast<int>(std::min(left.count() + 1, 1000.0)));
    }
  }

 private:
  // Reaps every child that has ended. Returns the status of `wanted` if it is one of them.
  static std::optional<int> reap(pid_t wanted) {
    std::optional<int> found;
    int status = 0;
    for (pid_t pid = 0; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (pid == wanted) found = status;
    }
    return found;
  }

  void sleep(int timeout_ms) {
    if (const int due_ms = clocks_ ? clocks_->work() : -1; due_ms >= 0) {
      timeout_ms = timeout_ms < 0 ? due_ms : std::min(timeout_ms, due_ms);
    }
    std::array<pollfd, 3> watched = {{{signals_.fd(), POLLIN, 0},
                                      {collector_.fd(), POLLIN, 0},
                                      {clocks_ ? clocks_->fd() : -1, POLLIN, 0}}};
    poll(watched.data(), watched.size(), timeout_ms);
    if (clocks_) clocks_->work();  // first, since any delay here is an error of the measure
    collector_.pass_on_messages(warn_);
  }

  SignalRelay& signals_;
  CollectorProcess& collector_;
  std::optional<ClockExchange>& clocks_;
  const Warn& warn_;
};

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

trace::Outcome record(const Recording& recording, const Warn& warn, File stream) {
  fill_standard_descriptors();
  const ring::Settings& settings = recording.settings;
  const std::filesystem::path program = program_of(recording);
  const Rank rank = recording.place.rank;
  const CollectorJob job{recording.command,
                         find_obstacles(program, settings),
                         settings.clock,
                         collector::calibrate(settings.clock),
                         with_clock(recording.place),
                         recording.limits};

  SignalRelay signals;
  collector::SessionFolder session(settings);
  const std::vector<std::string> environment =
      traced_environment(session.path(), settings, recording.invitation, recording.command);
  if (!stream) stream = trace::create_trace(recording.trace, recording.force);
  CollectorProcess collector(session, std::move(stream), job, warn);
  if (recording.place.is_first()) std::ranges::for_each(job.warnings, warn);

  // A shell may have left us children of its own, as in `2> >(tee log)`. Orphans of the program
  // cannot be told from those, and are then not waited for.
  const bool waits_for_orphans = !has_children() && prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
  pid_t pid = 0;
  try {
    pid = start_program(program, recording.command, environment, signals);
  } catch (const CannotRun&) {
    collector.finish({}, false, warn);
    if (!rank.is_known()) trace::remove_trace(recording.trace);
    throw;
  }
  collector.program_started(pid);
  // Whoever is at the other end of the program's pipes must see them close when it closes them.
  drop_descriptors({STDIN_FILENO, STDOUT_FILENO},
                   {signals.fd(), signals.witness_fd(), collector.fd(), collector.stream_fd(),
                    session.lock().fd(), line_to_launcher()});

  std::optional<ClockExchange> clocks;
  if (rank.is_known()) use_any_core();
  if (rank.is_known() && recording.measures_clocks) {
    clocks.emplace(recording.trace, job.place, job_is_on_one_node(),
                   [&collector](const trace::Exchange& exchange) { collector.keep(exchange); });
  }
  Supervisor supervisor(signals, collector, clocks, warn);
  const trace::Outcome outcome = supervisor.wait_for(pid);
  const bool outlived = waits_for_orphans && !supervisor.wait_for_orphans(recording.linger);
  if (clocks) clocks->finish();
  collector.finish(outcome, outlived, warn);
  return outcome;
}

}  // namespace furrow::launch
