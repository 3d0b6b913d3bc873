// All that the page shows, from one reading of the trace.
#pragma once

#include "analysis/diagnose/diagnosis.h"
#include "analysis/summary/summary.h"
#include "output/report/flame.h"
#include "output/report/profile.h"
#include "output/report/timeline.h"
#include "output/report/traffic.h"

namespace furrow::report {

struct Contents {
  analysis::Summary summary;
  analysis::Diagnosis diagnosis;
  Timeline timeline;
  Flame flame;
  Profile profile;
  Traffic traffic;
};

Contents read_contents(trace::Trace& trace, const TimelineOptions& options,
                       const trace::Progress& progress = {});

}  // namespace furrow::report
