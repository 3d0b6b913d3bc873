// What the kinds have in common in which ranks wait for a late one.
#pragma once

#include "analysis/findings/findings.h"

namespace furrow::analysis {

struct WaitWording {
  std::string_view waiters;  // as in "Receivers"
  // Advice where the same ranks are late, where they change, and where waits are brief.
  std::string_view if_steady;
  std::string_view if_changing;
  std::string_view if_brief;
};

// One for each cause, however many ranks and calls wait because of it. Each wait is in just one of
// these two: the first has those for ranks that have more work than the others.
std::vector<Suspect> suspect_extra_work(const Ledger& ledger);
std::vector<Suspect> suspect_late_ranks(const Ledger& ledger, Awaited awaited,
                                        const WaitWording& wording);

}  // namespace furrow::analysis
