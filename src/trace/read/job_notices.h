// What a reader says of a job as a whole, in few words however many ranks it has.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "trace/read/trace.h"

namespace furrow::trace {

// The streams that belong to other jobs than the one with the most. Runs that have no ranks do not
// count as jobs: their streams merge.
std::vector<std::filesystem::path> streams_of_other_jobs(const Trace& trace);

// Names the ranks that were left out, are missing or ended badly, and gives `run` the job's times
// and ending.
void describe_job(Trace& trace);

}  // namespace furrow::trace
