// One run of the program: what to record, and what to write.
#pragma once

#include <cstdint>
#include <regex>
#include <set>
#include <string>
#include <vector>

#include "common/ring/session.h"
#include "rocprofiler/rocprofv3/flags.h"
#include "rocprofiler/rocprofv3/tables.h"

namespace furrow::rocprofv3 {

struct Period {
  uint64_t delay_ns;
  uint64_t duration_ns;
  uint64_t repeat;  // 0 is for ever
};

struct Job {
  // `pass` counts the jobs of a file from 1, and is 0 for an only one. Throws an Error.
  Job(Choices given, size_t pass);

  [[nodiscard]] bool writes(std::string_view format) const { return formats.contains(format); }
  [[nodiscard]] bool has_summary() const;
  [[nodiscard]] bool has_statistics() const { return has_summary() || choices.is_on("stats"); }
  // Whether a collection period holds that time.
  [[nodiscard]] bool collects_at(uint64_t ns) const;

  // Starts the clock of the collection periods.
  ring::Settings begin();

  Choices choices;
  std::set<Kind> kinds;
  std::set<std::string, std::less<>> formats;
  std::string directory;  // in these two, keys such as %pid% are not yet expanded
  std::string prefix;
  std::string summary_file;
  std::vector<std::regex> summary_groups;
  std::vector<Period> periods;
  bool renames_kernels;
  bool mangles_kernels;
  bool truncates_kernels;
  uint64_t start_ns = 0;
};

// Runs the command once for each job, until one fails. Returns the last one's exit status, or ends
// this process by its signal.
int run_jobs(std::vector<Job>& jobs, const std::vector<std::string>& command);

// Of a unit that --summary-units or --collection-period-unit takes.
double nanoseconds_per(std::string_view unit);

}  // namespace furrow::rocprofv3
