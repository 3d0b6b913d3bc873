// A rank waits for a message that has not been sent yet.
#include "analysis/diagnose/findings/late_ranks.h"

namespace furrow::analysis::kinds {

constexpr WaitKind kLateSender = {
    .awaited = Awaited::kSender,
    .waiters = "Receivers",
    .if_steady =
        "Have the late rank send before it does this work, or post MPI_Irecv and do "
        "other work before waiting for it.",
    .if_changing =
        "Send earlier, or post MPI_Irecv and do other work before waiting for it; "
        "and see that each rank has a core of its own.",
    .if_brief = "Send fewer, larger messages, or have several under way at once."};

extern const Kind late_sender = {"Late sender", find_waits<kLateSender>, &Accounts::rank_capacity};

}  // namespace furrow::analysis::kinds
