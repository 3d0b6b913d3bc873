// A send waits, since its message is too large to go before the receiver asks for it.
#include "analysis/diagnose/findings/late_ranks.h"

namespace furrow::analysis::kinds {

constexpr WaitKind kLateReceiver = {
    .awaited = Awaited::kReceiver,
    .waiters = "Senders",
    .if_steady =
        "Have the late rank post its receive before it does this work, or let the sender "
        "do other work while a non-blocking send is under way.",
    .if_changing =
        "Let the sender do other work while a non-blocking send is under way; and see "
        "that each rank has a core of its own.",
    .if_brief = "Keep several non-blocking sends under way at once."};

extern const Kind late_receiver = {"Late receiver", find_waits<kLateReceiver>,
                                   &Accounts::rank_capacity};

}  // namespace furrow::analysis::kinds
