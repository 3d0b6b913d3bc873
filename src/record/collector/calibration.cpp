#include "record/collector/calibration.h"

#include <fmt/core.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <string>

#include "base/process_status.h"
#include "base/random.h"
#include "base/units.h"
#include "common/ring/steady_counter.h"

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

ring::ClockKind best_clock() {
  return ring::counter_is_steady() ? ring::ClockKind::kCounter : ring::ClockKind::kSystem;
}

trace::ClockPoint calibrate(ring::ClockKind clock) {
  if (clock == ring::ClockKind::kSystem) {
    const uint64_t now = ring::monotonic_ns();
    return {now, now};
  }
  // The tightest of a few tries, since any one may be interrupted.
  trace::ClockPoint best;
  Ticks tightest = ~Ticks{0};
  for (int tries = 0; tries < 8; ++tries) {
    const Ticks before = ring::read_counter();
    const uint64_t ns = ring::monotonic_ns();
    const Ticks width = ring::read_counter() - before;
    if (width < tightest) {
      tightest = width;
      best = {before + width / 2, ns};
    }
  }
  return best;
}

uint64_t clock_identity() {
  const auto kernels_ns = [] {
    timespec now{};
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    return ring::to_ns(now);
  };
  const auto text_of = [](const char* path) {
    std::string text;
    std::getline(std::ifstream(path), text, '\0');
    return text;
  };
  const uint64_t before = kernels_ns();
  const uint64_t told = ring::monotonic_ns();
  const bool is_faked = told < before || told > kernels_ns();  // by a library such as libfaketime
  const std::string boot = text_of("/proc/sys/kernel/random/boot_id");
  if (is_faked || boot.empty()) return random_number();
  return trace::checksum(boot + text_of("/proc/self/timens_offsets"));
}

trace::Cost measure_cost(ring::ClockKind clock) {
  constexpr uint64_t kReadings = 200;
  uint64_t quickest_ns = ~uint64_t{0};
  for (int tries = 0; tries < 8; ++tries) {
    const uint64_t before = ring::monotonic_ns();
    for (uint64_t count = 0; count < kReadings; ++count) static_cast<void>(ring::read_clock(clock));
    quickest_ns = std::min(quickest_ns, ring::monotonic_ns() - before);
  }
  return {quickest_ns * 1000 / kReadings, cpu_time_ns(CLOCK_PROCESS_CPUTIME_ID)};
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
