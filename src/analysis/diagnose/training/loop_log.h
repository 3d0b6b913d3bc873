// What the threads of one process do for a framework, in a few stretches for each step.
#pragma once

#include <map>

#include "analysis/diagnose/account/plan.h"
#include "analysis/diagnose/training/stretches.h"
#include "analysis/diagnose/training/training_account.h"

namespace furrow::analysis {

// Python takes less than this from one operator to the next. A longer gap is work of its own.
inline constexpr uint64_t kBetweenOperatorsNs = 1'000'000;

struct ThreadLog {
  struct Call : trace::Window {
    const RangeName* name = nullptr;
    uint64_t number = 0;  // a mark's own; for a fetch, that of the operators before it
  };

  // In order of their ends.
  std::vector<Call> fetches;  // of a batch
  std::vector<Call> updates;  // by an optimizer
  std::vector<Call> marks;    // of steps, by a profiler

  Stretches forward;  // operators outside all the others, with the short gaps between them
  Stretches backward;
  Stretches communication;
  Stretches device_waits;
  Stretches compilation;
  uint64_t operators = 0;  // outermost, and outside fetches
};

struct LoopLog {
  std::map<size_t, ThreadLog> threads;  // by index
  Stretches device_work;
  ByName<OperatorTime> operators;
};

// A sample, and where in the program it is.
struct Sighting : trace::Sample {
  const Site* site = nullptr;
};
// By thread id, each in order of time.
using Sightings = std::map<uint32_t, std::vector<Sighting>>;

Sightings sightings_in(const trace::Trace& trace, const trace::Process& sampled, Sites& sites);

LoopLog read_loop_log(Plan& plan, const trace::Process& process, const Sightings& sightings);

}  // namespace furrow::analysis
