// What a comparison knows of a recording, apart from its events.
#include <map>

#include "analysis/diff/profile.h"
#include "analysis/reading.h"
#include "base/text.h"

namespace furrow::analysis::diff {
namespace {

std::string program_of(const trace::Trace& trace) {
  std::map<std::string, uint64_t> events;
  for (const trace::Thread& thread : trace.threads) {
    if (!thread.chunks.empty()) events[thread.process->name()] += event_count(thread);
  }
  if (!events.empty()) return largest_entry(events).first;
  return trace::Process{.command = trace.run.command}.name();
}

std::string cut_of(const trace::Trace& trace, const Run& run) {
  if (trace.has(Notice::kKeptLast)) return "--keep-last";
  if (run.was_full) return "--max-size";
  if (run.cut_ns) return "--to-time";
  return trace.filter.window.from_ns > trace.start_ns ? "--from" : "";
}

// Sorts what the trace lacks by whether its elapsed time is still right.
void note_faults(const trace::Trace& trace, Run& run) {
  for (const trace::NoticeEntry& notice : trace.notices) {
    if (notice.is(Notice::kNotFollowed) || notice.is(Notice::kOpenMpToolOff) ||
        notice.is(Notice::kOutlived)) {
      run.unfollowed.insert(notice.message);
    } else if (notice.severity == Severity::kDamage && !notice.is(Notice::kCutAtMaxSize) &&
               run.damage.empty()) {
      run.damage = notice.message;
    }
  }
  run.dropped = trace.total(Severity::kDropped);
  run.is_complete = trace.is_complete();
  run.was_full = trace.has(Notice::kMaxSize) || trace.has(Notice::kCutAtMaxSize);
  if (trace.filter.window.to_ns < trace.end_ns) run.cut_ns = trace.filter.window.to_ns;
  run.cut_by = cut_of(trace, run);
  run.has_holes = trace.has_holes();
  run.has_pauses = trace.has(Notice::kPaused) || trace.has(Notice::kOutsideCapture);
}

}  // namespace

void describe_run(const trace::Trace& trace, Run& run) {
  run.path = to_utf8(trace.path.string());
  run.program = program_of(trace);
  run.recorded = trace.run;
  if (trace.filter.chooses_names()) run.name_filter = trace.filter.text;
  run.is_imported = trace.has(Notice::kImported);
  note_faults(trace, run);
}

}  // namespace furrow::analysis::diff
