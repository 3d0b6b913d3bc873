// What the kinds have in common that are found in samples.
#pragma once

#include "analysis/diagnose/findings/findings.h"

namespace furrow::analysis {

// Has all but its place, evidence and advice.
Candidate candidate_of(const Holdup& holdup, const Accounts& accounts);

// The waits in one state and one function of the program's.
struct FunctionHoldup {
  ThreadState state;
  Candidate candidate;  // with no evidence or advice
  uint64_t seen_ns;     // with the waits that other work hid
  std::string in_call;  // ", mostly in fsync", or empty
};
std::vector<FunctionHoldup> holdups_by_function(const Accounts& accounts,
                                                Profile::Choice is_chosen);

}  // namespace furrow::analysis
