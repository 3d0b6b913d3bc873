#include "report/contents.h"

namespace furrow::report {

Contents read_contents(trace::Trace& trace, const TimelineOptions& options,
                       const trace::Progress& progress) {
  constexpr size_t kMostFrames = 20'000;
  Contents contents;
  // The first two give a share's memory back as they merge it, before the summary needs most.
  std::vector<trace::Pass> passes = {timeline_pass(trace, options, contents.timeline),
                                     flame_pass(kMostFrames, contents.flame),
                                     analysis::summary_pass(trace, {}, contents.summary)};
  if (analysis::can_share_reading(trace.filter)) {
    passes.push_back(analysis::diagnosis_pass(trace, {}, contents.diagnosis));
  } else {
    contents.diagnosis = analysis::diagnose(trace, {}, progress);
  }
  trace::run_passes(trace, passes, progress);
  return contents;
}

}  // namespace furrow::report
