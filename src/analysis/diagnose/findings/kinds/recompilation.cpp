// A training loop goes on compiling after its warm-up.
#include <fmt/core.h>

#include "analysis/diagnose/findings/pauses.h"
#include "base/units.h"

namespace furrow::analysis::kinds {
namespace {

std::vector<Candidate> find_recompilation(const Accounts& accounts) {
  const Pauses& pauses = accounts.training.recompiling;
  Candidate candidate = candidate_of(pauses, accounts.training);
  candidate.evidence = {fmt::format("After the warm-up, code is compiled in {}, for {} in all.",
                                    counted(pauses.loss.count, "step"),
                                    readable_duration(pauses.loss.thread_ns))};
  candidate.advice =
      "Run with TORCH_LOGS=recompiles to see what changes. If shapes do, pad them to a few sizes "
      "or compile with dynamic=True; if a number does, pass it as a tensor.";
  return {candidate};
}

}  // namespace

extern const Kind recompilation = {"Recompilation", find_recompilation,
                                   &Accounts::sampled_capacity};

}  // namespace furrow::analysis::kinds
