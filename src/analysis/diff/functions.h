// Which sampled functions gained or lost time. They explain a verdict, and never give one.
//
// The samples that fall in a function are a Poisson count, so n of them scatter by the root of n.
// Hundreds of functions are compared at once, so a change counts only from three standard
// deviations on. It must also exceed what differs between any two runs, as for ranges.
#pragma once

#include <vector>

#include "analysis/call_tree.h"
#include "analysis/diff/change.h"
#include "analysis/diff/profile.h"

namespace furrow::analysis::diff {

struct FunctionChange {
  // Where the change lies that the verdict is about.
  enum class Cause : uint8_t { kNone, kCpu, kBlocked, kSpinning, kCallees };

  // The one that the verdict is about.
  [[nodiscard]] const Change& change() const { return this->*judged; }

  Function function;
  bool is_pooled = false;  // it stands for several of its module, which cannot be paired
  Change cpu_self{};
  Change cpu_total{};
  Change blocked_total{};
  // As the innermost of the program's frames: with the system's and the runtimes' code below it.
  Change cpu_own{};
  Change blocked_own{};
  Change FunctionChange::* judged = &FunctionChange::cpu_self;
  Verdict verdict = Verdict::kSame;
  Cause cause = Cause::kNone;
};

// First those that changed themselves, then those that changed through others, then the rest. Empty
// unless both sides have samples. The times before are multiplied by `scale`.
std::vector<FunctionChange> compare_functions(const Profile& before, const Profile& after,
                                              double scale);

}  // namespace furrow::analysis::diff
