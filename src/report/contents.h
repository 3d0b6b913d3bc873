// All that the page shows, from one reading of the trace.
#pragma once

#include "analysis/diagnosis.h"
#include "analysis/summary.h"
#include "report/flame.h"
#include "report/timeline.h"
#include "report/traffic.h"

namespace furrow::report {

struct Contents {
  analysis::Summary summary;
  analysis::Diagnosis diagnosis;
  Timeline timeline;
  Flame flame;
  Traffic traffic;
};

Contents read_contents(trace::Trace& trace, const TimelineOptions& options,
                       const trace::Progress& progress = {});

}  // namespace furrow::report
