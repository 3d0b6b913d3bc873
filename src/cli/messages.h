// Furrow's own words, all of which go to standard error.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "output/render/notices.h"
#include "trace/read/trace.h"

namespace furrow::cli {

void say(std::string_view message);
void warn(const std::string& message);

// Warns of what the trace lacks, as far as it bears on what was asked. Unless `quiet`, also gives
// its notes and, if it has neither events nor a profile, the likely reasons.
void report_on(const trace::Trace& trace, bool quiet = false,
               output::Subject subject = output::Subject::kTimestamps);

// Rings and collectors can be reached only on their own machine, and these say where to go. The
// first is empty unless other machines have streams with no end, the second unless `furrow recover`
// may help.
std::string advice_for_other_nodes(const trace::Trace& trace, std::string_view command);
std::string advice_to_recover(const trace::Trace& trace);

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
