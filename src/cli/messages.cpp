#include "cli/messages.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/text.h"
#include "output/render/notices.h"
#include "trace/read/emptiness.h"

namespace furrow::cli {
namespace {

using namespace std::chrono_literals;

// Not fmt::print, which throws if standard error is gone.
void put(const std::string& text) { std::fputs(text.c_str(), stderr); }

// Null unless the user's choices have left everything out.
const char* choice_to_blame(const trace::Trace& trace) {
  if (trace.has(Notice::kPaused)) {
    return "recording was paused; `furrow resume`, roctxProfilerResume(0) or __itt_resume() turns "
           "it on";
  }
  if (trace.has(Notice::kOutsideCapture)) {
    return "no process reached the range that --capture and --occurrences name; a pattern must "
           "match the whole name, in a domain that --trace keeps";
  }
  if (trace.has(Notice::kExcluded)) {
    return "--include and --exclude left no name; a pattern must match the whole name, as '*PME*' "
           "does";
  }
  if (trace.has(Notice::kOutsideWindow))
    return "nothing began in the time that --delay and --duration give";
  return nullptr;
}

void explain_emptiness(const trace::Trace& trace) {
  const bool has_profile = trace::has_profile(trace);
  if (const char* choice = choice_to_blame(trace)) {
    say(fmt::format("the trace {}, because {}", has_profile ? "has only samples" : "is empty",
                    choice));
    return;
  }
  if (has_profile) return;
  if (trace.total(Severity::kWarning) + trace.total(Severity::kDropped) != 0 ||
      !trace.is_complete()) {
    say("the trace is empty; the warnings say why");
    return;
  }
  say("the trace is empty. The usual reasons:");
  put("  - the run was too short to sample, or sampling was off\n"
      "  - the program has no ROCTx, NVTX or ITT ranges, and uses no OpenMP, MPI or GPU\n"
      "  - --trace left out the domains that it uses\n"
      "  - the work is done by a static program, or one started with a cleared environment\n"
      "  `furrow doctor` shows what can be recorded here.\n");
}

}  // namespace

void say(std::string_view message) {
  put(fmt::format("furrow: {}\n", printable(to_utf8(message))));
}

void warn(const std::string& message) { say("warning: " + message); }

void report_on(const trace::Trace& trace, bool quiet, output::Subject subject) {
  for (const trace::NoticeEntry& notice : output::notices_on(trace, subject)) {
    const std::string text = output::text_of(notice);
    if (notice.severity == Severity::kInfo) {
      if (!quiet) say(text);
    } else if (notice.severity != Severity::kMisuse) {
      warn(text);
    }
  }
  if (const std::string advice = advice_to_recover(trace); !advice.empty()) say(advice);
  if (trace.events == 0 && !quiet) explain_emptiness(trace);
}

ProgressLine::ProgressLine(std::string_view work, bool wanted)
    : work_(work),
      wanted_(wanted && isatty(STDERR_FILENO) == 1),
      next_(std::chrono::steady_clock::now() + 300ms) {}

ProgressLine::~ProgressLine() {
  if (shown_) put("\r\x1b[K");
}

trace::Progress ProgressLine::callback() {
  if (!wanted_) return {};
  return [this](double fraction) {
    const auto now = std::chrono::steady_clock::now();
    if (now < next_) return;
    next_ = now + 100ms;
    shown_ = true;
    put(fmt::format("\rfurrow: {} {:.0f}%\x1b[K", work_, 100 * fraction));
  };
}

}  // namespace furrow::cli
