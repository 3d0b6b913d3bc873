#pragma once

#include "analysis/diagnose/findings/findings.h"

namespace furrow::analysis {

// With no evidence or advice. It is at the line of the program's where most of the pauses begin.
inline Candidate candidate_of(const Pauses& pauses, const TrainingAccount& training) {
  Candidate candidate;
  if (pauses.loss.thread_ns >= SampleAccount::kLeastNs) candidate.loss = pauses.loss;
  candidate.lost_ns = training.lost_by(pauses.loss);
  candidate.is_from_samples = false;
  candidate.culprit = culprit_in(pauses.lines);
  candidate.where = candidate.culprit ? candidate.culprit.text() : "the steps";
  return candidate;
}

}  // namespace furrow::analysis
