#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

#include "launch/collector_process.h"
#include "ring/session.h"
#include "trace/format.h"

namespace furrow::launch {

struct Recording {
  std::vector<std::string> command;
  std::filesystem::path trace;
  bool force = false;
  ring::Settings settings;
  // How long to wait for processes that outlive the command.
  std::chrono::duration<double> linger{2};
};

// Runs the command to its end, and finishes the trace. It throws only before the command starts.
// Afterwards most signals are blocked, and standard input and output are /dev/null.
trace::Outcome record(const Recording& recording, const Warn& warn);

}  // namespace furrow::launch
