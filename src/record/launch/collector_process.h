#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

#include "record/collector/quota.h"
#include "record/collector/session_folder.h"
#include "record/launch/helper.h"
#include "trace/format/folder.h"
#include "trace/format/format.h"
#include "trace/format/membership.h"

namespace furrow::launch {

using Warn = std::function<void(const std::string&)>;

struct CollectorJob {
  std::vector<std::string> command;
  std::vector<std::string> warnings;    // to be kept in the trace
  std::optional<std::string> obstacle;  // to tracing the command itself
  ring::ClockKind clock;
  trace::ClockPoint start;
  trace::Membership place;
  collector::Limits limits;
};

// Runs the collector in a process, and a process group, of its own. It finishes the trace even if
// the rest of the job is killed. If it is killed alone, another takes over.
class CollectorProcess {
 public:
  // Returns once the recording could be recovered.
  CollectorProcess(collector::SessionFolder& session, trace::NewStream& stream,
                   const CollectorJob& job, const Warn& warn);

  // Readable when the collector has something to say. Negative once it is gone.
  int fd() { return is_over_ ? -1 : helper_->channel().fd(); }
  [[nodiscard]] int stream_fd() const { return stream_.file.fd(); }
  void pass_on_messages(const Warn& warn);

  // The trace now takes the place of any earlier one.
  void program_started(pid_t pid);
  // Whether it has got past its loader, as far as can be told.
  [[nodiscard]] bool is_program_running() const;
  void replace_earlier_trace(const Warn& warn);
  [[nodiscard]] bool has_replaced() const { return has_replaced_; }
  void keep(const trace::Exchange& exchange);
  // `outlived`: some of the program's processes are known to be running still.
  void finish(trace::Outcome outcome, bool outlived, const Warn& warn);

 private:
  [[nodiscard]] std::filesystem::path stream_path() const;
  void start(bool is_successor);
  // Call it when the channel is closed. Returns whether a new collector has been started.
  bool replace(const Warn& warn);

  collector::SessionFolder& session_;
  trace::NewStream& stream_;
  const CollectorJob& job_;
  std::optional<Helper> helper_;
  pid_t program_ = 0;
  uint64_t started_ns_ = 0;
  int quick_deaths_ = 0;  // in a row
  bool is_over_ = false;
  bool has_replaced_ = false;
};

}  // namespace furrow::launch
