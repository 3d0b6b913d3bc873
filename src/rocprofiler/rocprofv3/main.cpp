#include <cstdio>

#include "rocprofiler/rocprofv3/command_line.h"
#include "rocprofiler/rocprofv3/input_file.h"
#include "rocprofiler/rocprofv3/job.h"
#include "rocprofiler/rocprofv3/messages.h"

namespace furrow::rocprofv3 {
namespace {

constexpr int kFailed = 1;
constexpr int kWrongUsage = 2;

// All are checked before any runs.
std::vector<Job> jobs_of(const Choices& given) {
  const std::vector<Choices> listed =
      given.has("input") ? read_input_file(given.text("input")) : std::vector<Choices>(1);
  std::vector<Job> jobs;
  for (const Choices& from_file : listed) {
    Choices choices = given;
    choices.merge(from_file);
    jobs.emplace_back(std::move(choices), listed.size() > 1 ? jobs.size() + 1 : 0);
  }
  return jobs;
}

}  // namespace
}  // namespace furrow::rocprofv3

int main(int argc, char** argv) {
  using namespace furrow::rocprofv3;
  int status_on_error = kWrongUsage;
  try {
    const CommandLine line = read_command_line({argv + 1, argv + argc});
    if (line.asks_for_help) return std::fputs(help_text().c_str(), stdout) < 0 ? kFailed : 0;
    if (line.choices.has("input")) status_on_error = kFailed;
    std::vector<Job> jobs = jobs_of(line.choices);
    status_on_error = kFailed;
    return run_jobs(jobs, line.command);
  } catch (const std::exception& error) {
    say(error.what());
    return status_on_error;
  }
}
