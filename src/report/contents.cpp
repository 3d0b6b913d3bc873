#include "report/contents.h"

namespace furrow::report {

Contents read_contents(trace::Trace& trace, const TimelineOptions& options,
                       const trace::Progress& progress) {
  constexpr size_t kMostFrames = 20'000;
  Contents contents;
  std::vector<trace::Pass> passes;
  passes.push_back(analysis::summary_pass(trace, {}, contents.summary));
  passes.push_back(timeline_pass(trace, options, contents.timeline));
  passes.push_back(flame_pass(kMostFrames, contents.flame));
  trace::run_passes(trace, passes, progress);
  return contents;
}

}  // namespace furrow::report
