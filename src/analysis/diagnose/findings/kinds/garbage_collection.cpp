// Python's garbage collector stops a training loop.
#include <fmt/core.h>

#include "analysis/diagnose/findings/pauses.h"
#include "base/units.h"

namespace furrow::analysis::kinds {
namespace {

std::vector<Candidate> find_garbage_collection(const Accounts& accounts) {
  const Pauses& pauses = accounts.training.collecting;
  Candidate candidate = candidate_of(pauses, accounts.training);
  candidate.evidence = {fmt::format("Python's garbage collector is seen in {}, for {} in all.",
                                    counted(pauses.loss.count, "step"),
                                    readable_duration(pauses.loss.thread_ns))};
  candidate.advice =
      "Call gc.freeze() before the loop, so that the objects of the start-up are not searched "
      "again, and make fewer objects in a step or collect less often.";
  return {candidate};
}

}  // namespace

extern const Kind garbage_collection = {"Garbage collection", find_garbage_collection,
                                        &Accounts::sampled_capacity};

}  // namespace furrow::analysis::kinds
