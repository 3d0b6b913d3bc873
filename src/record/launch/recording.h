// The supervisor: the `furrow record` process, which starts the program and the collector, and
// stays until both have ended.
#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

#include "common/ring/session.h"
#include "record/launch/collector_process.h"
#include "trace/format/folder.h"
#include "trace/format/format.h"

namespace furrow::launch {

struct Recording {
  std::vector<std::string> command;
  std::filesystem::path trace;
  bool force = false;
  ring::Settings settings;
  collector::Limits limits{};
  // How long to wait for processes that outlive the command.
  std::chrono::duration<double> linger{2};

  std::filesystem::path program{};        // if it is not the command's first word
  trace::Membership place{};              // but for its clock
  std::string invitation{};               // to the ranks of any job that the command starts
  bool measures_clocks = true;            // if this is a rank
  std::optional<uint32_t> sample_rate{};  // none is no sampling
  bool allows_ptrace = true;
  std::string results{};  // where the user finds them, if not in the trace
};

// If one of 0, 1 and 2 is closed, a file of ours would land there. The program still finds it
// closed.
void fill_standard_descriptors();

// Runs the command to its end, and finishes the trace. It throws only before the command starts.
// Afterwards all signals are blocked, and standard input and output are /dev/null.
// A rank brings its stream; otherwise the trace is made here. If it throws, the stream is gone.
trace::Outcome record(const Recording& recording, const Warn& warn, trace::NewStream stream = {});

// Samples a process that is running already, until it ends, the selection's time is over or a
// signal asks for an end.
void record_running(pid_t pid, const Recording& recording, const Warn& warn);

// Turns this process into the command, with no supervisor. Throws CannotRun.
[[noreturn]] void run_unrecorded(const Recording& recording);

}  // namespace furrow::launch
