// What the kinds have in common in which ranks wait for a late one.
#pragma once

#include "analysis/diagnose/findings/findings.h"

namespace furrow::analysis {

// All that differs between them.
struct WaitKind {
  Awaited awaited;
  std::string_view waiters;  // as in "Receivers"
  // Advice where the same ranks are late, where they change, and where waits are brief.
  std::string_view if_steady;
  std::string_view if_changing;
  std::string_view if_brief;
};

// One for each cause, however many ranks and calls wait because of it. Each wait is in just one of
// these two: the first has those for ranks that have more work than the others.
std::vector<Candidate> find_extra_work(const Accounts& accounts);
std::vector<Candidate> find_late_ranks(const Accounts& accounts, const WaitKind& kind);
// Of a process group: one for each set of late ranks.
std::vector<Candidate> find_stragglers(const Accounts& accounts);

template <const WaitKind& kKind>
std::vector<Candidate> find_waits(const Accounts& accounts) {
  return find_late_ranks(accounts, kKind);
}

}  // namespace furrow::analysis
