// Ranks wait in a collective, or in MPI_Finalize, for one that has not come yet.
#include "analysis/diagnose/findings/late_ranks.h"

namespace furrow::analysis::kinds {

constexpr WaitKind kWaitAtCollective = {
    .awaited = Awaited::kCollective,
    .waiters = "Ranks",
    .if_steady =
        "Share this work among the ranks, or overlap it with the others' work; a "
        "faster collective would not help.",
    .if_changing =
        "Balance this work as it shifts, or meet less often or without blocking; and "
        "see that each rank has a core of its own.",
    .if_brief = "Combine these collectives into fewer, or use their non-blocking forms."};

extern const Kind wait_at_collective = {"Waiting at a collective", find_waits<kWaitAtCollective>,
                                        &Accounts::rank_capacity};

}  // namespace furrow::analysis::kinds
