// What changed between two runs. Their timing gives the verdict, and ranges and sampled functions
// explain it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/diff/device_change.h"
#include "analysis/diff/functions.h"
#include "analysis/diff/matching.h"
#include "analysis/diff/timing.h"

namespace furrow::analysis::diff {

// Why a range's time changed.
enum class Cause : uint8_t {
  kNone,
  kCall,   // each call takes another time
  kCount,  // it is called more or less often
  kBoth,
  kTail,      // the median call does not explain it
  kChildren,  // the ranges inside it changed
};

struct RangeChange : Pair {
  Change self{};
  Change total{};
  double per_thread_ns = 0;  // the change in the self time of one of the threads that share it
  Verdict verdict = Verdict::kSame;
  Cause cause = Cause::kNone;
  bool is_inside = false;    // only its total changed, and not its self time
  bool matters = false;      // it changed by enough of the run to count
  double coverage = 1;       // multiplies the figures before, so that they cover as many steps
  bool is_replaced = false;  // a kernel of one side, where the sides have few in common

  // The one that the verdict is about. With no verdict, the one that holds most of the time.
  [[nodiscard]] const Change& change() const {
    const bool is_shell = verdict == Verdict::kSame && 2 * self.base_ns < total.base_ns;
    return is_inside || is_shell ? total : self;
  }
};

// Where most of the run's change lies. It may be in neither.
struct Blame {
  const RangeChange* range = nullptr;
  bool is_outside_ranges = false;
  const FunctionChange* function = nullptr;  // only where there are no ranges
  const WorkChange* launcher = nullptr;      // an operator, for its device time
};

struct Comparison {
  Profile before;
  Profile after;
  double limit_percent = 0;
  Timing timing{};
  // By time: first those that changed themselves, then those that changed through others, then the
  // rest.
  std::vector<RangeChange> ranges{};
  std::vector<FunctionChange> functions{};
  std::optional<DeviceChange> device{};
  Blame blame{};
  std::vector<Warning> warnings{};

  [[nodiscard]] bool is_complete() const;
  [[nodiscard]] const Warning* obstacle() const;  // the first warning that fails the gate, or null
  [[nodiscard]] Verdict verdict() const {
    return obstacle() != nullptr ? Verdict::kUnknown : timing.verdict;
  }
};

// All that makes the two runs unfit to compare, or less fit than they seem.
std::vector<Warning> warnings_on(const Comparison& comparison);

Comparison compare(Profile before, Profile after, const Options& options = {});

struct Gate {
  struct Offender {
    const RangeChange* range;
    double percent;  // of its total time
  };

  bool passed = false;
  bool run_is_over = false;
  std::vector<Offender> offenders;  // only if the run is over; in the order of Comparison::ranges
};

Gate apply_gate(const Comparison& comparison);

}  // namespace furrow::analysis::diff
