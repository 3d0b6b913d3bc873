// The verdict on a run, which comes from its elapsed time or its period, and never from its ranges.
#pragma once

#include <optional>
#include <string>

#include "analysis/diff/step.h"

namespace furrow::analysis::diff {

enum class Metric : uint8_t { kElapsed, kStep };

struct Options {
  double limit_percent = 5;  // the slowdown that the user cares about
  std::optional<Metric> by{};
};

// A reason to doubt the comparison.
struct Warning {
  std::string key;
  std::string message;
  bool fails_gate = false;  // there is no verdict, and no gate may pass
};

struct Timing {
  Change elapsed{};
  std::optional<Change> steady{};  // the same, without the runs' slow phases
  double mpi_startup_ns = 0;       // the change in it, which is left out of `elapsed`
  std::optional<StepChange> step{};
  Metric judged_by = Metric::kElapsed;
  bool is_partial = false;            // some trace does not cover its whole run
  std::optional<Warning> obstacle{};  // why neither metric serves
  Verdict verdict = Verdict::kSame;   // unknown if the noise is too large

  [[nodiscard]] const Change& change() const {
    return judged_by == Metric::kStep && step ? step->period : elapsed;
  }
};

Timing compare_timing(const Profile& before, const Profile& after, const Options& options);

}  // namespace furrow::analysis::diff
