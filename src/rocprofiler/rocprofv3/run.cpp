#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>

#include "base/error.h"
#include "base/secrets.h"
#include "base/units.h"
#include "output/render/notices.h"
#include "output/staged.h"
#include "record/launch/program.h"
#include "record/launch/recording.h"
#include "record/launch/signal_relay.h"
#include "rocprofiler/rocprofv3/job.h"
#include "rocprofiler/rocprofv3/messages.h"
#include "rocprofiler/rocprofv3/writers.h"

namespace furrow::rocprofv3 {
namespace {

namespace fs = std::filesystem;
using trace::Outcome;

constexpr Outcome kFailure{Outcome::Kind::kExited, 1};

Outcome guarded(const std::function<Outcome()>& work) {
  try {
    return work();
  } catch (const launch::CannotRun& error) {
    say(error.what());
    return {Outcome::Kind::kExited, error.exit_status()};
  } catch (const std::exception& error) {
    say(error.what());
    return kFailure;
  }
}

// Recording gives up standard input and output. This keeps them for what comes after.
Outcome in_child(const std::function<Outcome()>& work) {
  launch::SignalRelay signals;
  if (signals.start([&] { _exit(launch::end_as(guarded(work))); }) < 0)
    throw Error("cannot start a process: {}", reason());
  while (true) {
    if (const auto outcome = signals.follow()) {
      signals.restore();  // as the next job's program must find them
      return *outcome;
    }
    pollfd watched{signals.fd(), POLLIN, 0};
    poll(&watched, 1, signals.timeout_ms());
  }
}

void write_process(Records& records, const Files& files, const fs::path& scratch) {
  const Job& job = records.job;
  const Statistics statistics = job.has_statistics() ? statistics_of(records) : Statistics{};
  if (job.writes("csv")) write_csv_files(records, statistics, files);
  if (job.writes("json")) write_json_file(records, statistics, files);
  write_timelines(records, files, scratch);
  if (job.has_summary()) write_summaries(records, statistics, files);
  if (records.unfinished != 0) {
    warn(fmt::format(
        "process {} left {} unfinished; the end that is given is the process's last known time",
        records.process->pid, counted(records.unfinished, "record")));
  }
}

void write_results(const Job& job, const fs::path& folder, const fs::path& scratch) {
  trace::Trace trace(folder);
  Agents agents;
  std::set<uint32_t> pids;
  std::set<std::string> names;
  std::set<std::string> warnings;
  const auto pass_on_notices = [&] {
    for (const trace::NoticeEntry& notice : trace.notices) {
      const bool was_given = notice.is(Notice::kUntraceable);  // before the start
      if (notice.severity == Severity::kInfo || was_given) continue;
      if (const auto [text, is_new] = warnings.insert(output::text_of(notice)); is_new) warn(*text);
    }
  };
  std::multimap<uint64_t, uint32_t> by_start;  // so that a parent has the first choice of a name
  for (const trace::Process& process : trace.processes)
    by_start.emplace(process.start_ns, process.pid);
  for (const auto& [start_ns, pid] : by_start) {
    if (!pids.insert(pid).second) continue;
    Records records(trace, pid, job, agents);
    if (!records.is_empty()) write_process(records, Files(records, names), scratch);
    pass_on_notices();
  }
  pass_on_notices();
  if (names.empty() && !job.kinds.empty())
    warn("no file was written, because the program did nothing that these options trace");
}

void preload(std::vector<std::string> libraries) {
  if (libraries.empty()) return;
  if (const char* earlier = std::getenv("LD_PRELOAD")) libraries.emplace_back(earlier);
  setenv("LD_PRELOAD", fmt::to_string(fmt::join(libraries, ":")).c_str(), 1);
}

Outcome run_job(Job& job, const std::vector<std::string>& command) {
  if (job.choices.is_on("echo")) {
    fmt::print("command: {}\n", shell_command(without_secrets(command)));
    std::fflush(stdout);
    return {Outcome::Kind::kExited, 0};
  }
  launch::find_program(command[0]);  // before any folder is made
  const fs::path scratch = make_scratch_folder(job);
  preload(job.choices.list("preload"));
  const launch::Recording recording{
      .command = command,
      .trace = scratch / "trace",
      .settings = job.begin(),
      .results = "rocprofv3's files in " + scratch.parent_path().string()};
  const auto record = [&] { return launch::record(recording, warn); };
  const Outcome outcome = job.summary_file == "stdout" ? in_child(record) : guarded(record);

  std::error_code ignored;
  try {
    output::clean_up_on_signals();
    std::signal(SIGPIPE, SIG_IGN);  // the files are due even if `head` has read enough
    if (fs::exists(recording.trace)) write_results(job, recording.trace, scratch);
  } catch (const std::exception& error) {
    say(error.what());
    say(fmt::format("the recording is kept in {}, which `furrow export` and `furrow summary` read",
                    recording.trace.string()));
    return outcome.code != 0 ? outcome : kFailure;
  }
  fs::remove_all(scratch, ignored);
  return outcome;
}

}  // namespace

int run_jobs(std::vector<Job>& jobs, const std::vector<std::string>& command) {
  for (Job& job : jobs) {
    const auto run = [&] { return run_job(job, command); };
    const Outcome outcome = &job == &jobs.back() ? guarded(run) : in_child(run);
    if (outcome.code != 0) return launch::end_as(outcome);
  }
  return 0;
}

}  // namespace furrow::rocprofv3
