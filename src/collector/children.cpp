#include "collector/children.h"

#include <fmt/core.h>

#include "base/units.h"
#include "collector/calibration.h"

namespace furrow::collector {
namespace {

// Stray bytes are far out of range.
constexpr uint64_t kImpossibleCount = uint64_t{1} << 36;

bool is_sound(const ring::Timings& timings) {
  return timings.count < kImpossibleCount &&
         timings.ticks / ring::Timings::kLongest <= timings.count;
}

double ns_per_count() {
  constexpr uint64_t kBaseNs = 100'000;
  const trace::ClockPoint first = calibrate(ring::ClockKind::kCounter);
  trace::ClockPoint last = first;
  while (last.ns < first.ns + kBaseNs) last = calibrate(ring::ClockKind::kCounter);
  return static_cast<double>(last.ns - first.ns) /
         static_cast<double>(last.ticks - first.ticks + 1);
}

}  // namespace

void report_unfollowed(const ring::UnfollowedPrograms& programs, trace::StreamWriter& stream) {
  programs.for_each([&](std::string_view text) { stream.notice(Notice::kNotFollowed, 1, text); });
  if (programs.has_more())
    stream.notice(Notice::kNotFollowed, 1, "further programs that Furrow could not follow");
}

// A process can time only Furrow's own code. What the loader and the kernel do for it is work of
// the same kind, system calls and page faults, so it keeps in step with that on any machine.
void report_start_costs(const ring::StartCosts& costs, trace::StreamWriter& stream) {
  // The whole cost of each, over the part that is timed, as bench/processes.py finds them.
  constexpr double kProgramInJoins = 7;
  constexpr double kForkInJoins = 1;
  constexpr double kThreadInAttaches = 2;
  constexpr uint64_t kManyProcesses = 200;

  const uint64_t programs = costs.programs.count;
  const uint64_t forks = costs.forks;
  if (!is_sound(costs.programs) || !is_sound(costs.threads) || forks >= kImpossibleCount ||
      programs == 0 || std::max(programs, forks) < kManyProcesses) {
    return;
  }
  const auto joins = static_cast<double>(costs.programs.ticks);
  const double ticks =
      kProgramInJoins * joins +
      kForkInJoins * joins * static_cast<double>(forks) / static_cast<double>(programs) +
      kThreadInAttaches * static_cast<double>(costs.threads.ticks);
  const auto ns = static_cast<uint64_t>(ticks * ns_per_count());

  stream.notice(Notice::kStartCost, ns / 1000,
                fmt::format("Furrow took about {} to start in {} and {}", readable_duration(ns),
                            counted(programs, "program"), counted(forks, "fork")));
}

}  // namespace furrow::collector
