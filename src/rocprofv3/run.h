#pragma once

#include <string>
#include <vector>

#include "rocprofv3/job.h"

namespace furrow::rocprofv3 {

// Runs the command once for each job, until one fails. Returns the last one's exit status, or ends
// this process by its signal.
int run_jobs(std::vector<Job>& jobs, const std::vector<std::string>& command);

}  // namespace furrow::rocprofv3
