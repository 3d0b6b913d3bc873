#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

#include "collector/session_folder.h"
#include "launch/helper.h"
#include "trace/format.h"
#include "trace/place.h"

namespace furrow::launch {

using Warn = std::function<void(const std::string&)>;

struct CollectorJob {
  std::vector<std::string> command;
  std::vector<std::string> warnings;  // to be kept in the trace
  ring::ClockKind clock;
  trace::ClockPoint start;
  trace::Place place;
};

// A launcher binds a rank to its cores, which Furrow's own processes should not take from it.
void use_any_core();

// Runs the collector in a process, and a process group, of its own. It finishes the trace even if
// the rest of the job is killed.
class CollectorProcess {
 public:
  CollectorProcess(collector::SessionFolder& session, File stream, const CollectorJob& job);

  // Readable when the collector has something to say. Negative once it is gone.
  int fd() { return helper_.channel().is_closed() ? -1 : helper_.channel().fd(); }
  void pass_on_messages(const Warn& warn);

  void program_started(pid_t pid);
  void keep(const trace::Exchange& exchange);
  // `outlived`: some of the program's processes are known to be running still.
  void finish(trace::Outcome outcome, bool outlived, const Warn& warn);

 private:
  CollectorProcess(collector::SessionFolder& session, File lock, File tether, File stream,
                   const CollectorJob& job);

  collector::SessionFolder& session_;
  Helper helper_;
};

}  // namespace furrow::launch
