#include "output/report/contents.h"

#include <fmt/core.h>

#include "base/units.h"

namespace furrow::report {
namespace {

void keep_longest_regions(analysis::Diagnosis& diagnosis) {
  constexpr size_t kMostRegions = 200;
  if (diagnosis.regions.size() <= kMostRegions) return;
  diagnosis.caveats.push_back(fmt::format(
      "Only the {} longest of {} are listed here; `furrow diagnose --format json` has all.",
      kMostRegions, counted(diagnosis.regions.size(), "region")));
  diagnosis.regions.resize(kMostRegions);
}

}  // namespace

Contents read_contents(trace::Trace& trace, const TimelineOptions& options,
                       const trace::Progress& progress) {
  constexpr size_t kMostFrames = 20'000;
  Contents contents;
  // The first two give a share's memory back as they merge it, before the summary needs most.
  std::vector<trace::Pass> passes = {timeline_pass(trace, options, contents.timeline),
                                     flame_pass(kMostFrames, contents.flame),
                                     analysis::summary_pass(trace, {}, contents.summary)};
  if (trace.ranks != 0) passes.push_back(traffic_pass(trace, contents.traffic));
  if (analysis::can_share_reading(trace.filter)) {
    std::ranges::move(analysis::diagnosis_passes(trace, {}, contents.diagnosis),
                      std::back_inserter(passes));
  } else {
    contents.diagnosis = analysis::diagnose(trace, {}, progress);
  }
  trace::run_passes(trace, passes, progress);
  contents.profile = read_profile(trace, options, contents.timeline);
  count_overlaps_once(contents.flame, contents.summary);
  keep_longest_regions(contents.diagnosis);
  return contents;
}

}  // namespace furrow::report
