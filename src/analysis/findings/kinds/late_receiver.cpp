// A blocking send waits, since its message is too large to go before the receiver asks for it.
#include "analysis/findings/late_ranks.h"

namespace furrow::analysis::kinds {
namespace {

std::vector<Suspect> find_late_receivers(const Ledger& ledger) {
  return suspect_late_ranks(
      ledger, Awaited::kReceiver,
      {.waiters = "Senders",
       .if_steady = "Have the late rank post its receive before it does this work, or send with "
                    "MPI_Isend and do other work before waiting for it.",
       .if_changing = "Send with MPI_Isend and do other work before waiting for it; and see that "
                      "each rank has a core of its own.",
       .if_brief = "Send with MPI_Isend, so that several messages are under way at once."});
}

}  // namespace

extern const Kind late_receiver = {"Late receiver", find_late_receivers, &Ledger::rank_capacity};

}  // namespace furrow::analysis::kinds
