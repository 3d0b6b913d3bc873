// The verdict on a run, which comes from the clock alone.
#pragma once

#include <optional>
#include <string>

#include "analysis/diff/step.h"

namespace furrow::analysis::diff {

enum class Yardstick : uint8_t { kElapsed, kStep };

struct Options {
  double limit_percent = 5;  // the slowdown that the user cares about
  std::optional<Yardstick> by{};
};

// A reason to doubt the comparison.
struct Warning {
  std::string key;
  std::string message;
  bool spoils = false;  // there is no verdict, and no gate may pass
};

struct Clock {
  Change elapsed{};
  std::optional<Change> steady{};  // the same, without the runs' slow spells
  double mpi_startup_ns = 0;       // the change in it, which is left out of `elapsed`
  std::optional<StepChange> step{};
  Yardstick judged_by = Yardstick::kElapsed;
  bool is_partial = false;            // some trace does not cover its whole run
  std::optional<Warning> obstacle{};  // why neither yardstick serves
  Verdict verdict = Verdict::kSame;   // unknown if the noise is too large

  [[nodiscard]] const Change& change() const {
    return judged_by == Yardstick::kStep && step ? step->period : elapsed;
  }
};

Clock compare_clocks(const Profile& before, const Profile& after, const Options& options);

}  // namespace furrow::analysis::diff
