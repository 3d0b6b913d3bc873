// What changed between two runs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/diff/change.h"
#include "analysis/diff/matching.h"

namespace furrow::analysis::diff {

enum class Verdict : uint8_t { kSame, kSlower, kFaster, kAdded, kRemoved };

// Why a range's time changed.
enum class Cause : uint8_t {
  kNone,
  kCall,   // each call takes another time
  kCount,  // it is called more or less often
  kBoth,
  kTail,      // the typical call does not explain it
  kChildren,  // the ranges inside it changed
};

struct RangeChange : Pair {
  Change self{};
  Change total{};
  Verdict verdict = Verdict::kSame;
  Cause cause = Cause::kNone;
  bool is_inside = false;  // only its total changed, and not its self time
  bool matters = false;    // it changed by enough of the run to count

  // The one that the verdict is about. With no verdict, the one that holds most of the time.
  [[nodiscard]] const Change& change() const {
    const bool is_shell = verdict == Verdict::kSame && 2 * self.base_ns < total.base_ns;
    return is_inside || is_shell ? total : self;
  }
};

// A reason to doubt the comparison.
struct Warning {
  std::string key;
  std::string message;
  bool spoils = false;  // no gate may pass
};

struct Comparison {
  Profile before;
  Profile after;
  Change run{};
  Unrest unrest{};
  Verdict verdict = Verdict::kSame;  // of the run
  // By time: first those that changed themselves, then those that changed through others, then the
  // rest.
  std::vector<RangeChange> ranges{};
  std::vector<Warning> warnings{};

  [[nodiscard]] bool is_complete() const { return before.is_whole() && after.is_whole(); }
  [[nodiscard]] bool is_reliable() const;
};

Comparison compare(Profile before, Profile after);

struct Gate {
  struct Offender {
    const RangeChange* range;
    double percent;  // of its total time
  };

  double limit_percent = 0;
  bool passed = false;
  bool run_is_over = false;
  std::vector<Offender> offenders;  // in the order of Comparison::ranges
  double noise_percent = 0;         // ranges with three quarters of the time have no more than this
};

Gate apply_gate(const Comparison& comparison, double limit_percent);

}  // namespace furrow::analysis::diff
