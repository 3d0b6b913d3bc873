// What a recording has to say, at its end, of the processes that the program started.
#pragma once

#include "ring/session.h"
#include "trace/stream_writer.h"

namespace furrow::collector {

void report_unfollowed(const ring::UnfollowedPrograms& programs, trace::StreamWriter& stream);

// Says nothing unless there were many.
void report_start_costs(const ring::StartCosts& costs, trace::StreamWriter& stream);

}  // namespace furrow::collector
