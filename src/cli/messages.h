// Furrow's own words, all of which go to standard error.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "export/notices.h"
#include "trace/trace.h"

namespace furrow::cli {

void say(std::string_view message);
void warn(const std::string& message);

// Warns of what the trace lacks, as far as it bears on what was asked. Unless `quiet`, also gives
// its notes and, if it has no events, the likely reasons.
void report_on(const trace::Trace& trace, bool quiet = false,
               exporting::Subject subject = exporting::Subject::kMoments);

// Shows how far long work has got, if a terminal is there to show it.
class ProgressLine {
 public:
  explicit ProgressLine(std::string_view work, bool wanted = true);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  trace::Progress callback();

 private:
  std::string_view work_;
  bool wanted_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point next_;
};

}  // namespace furrow::cli
