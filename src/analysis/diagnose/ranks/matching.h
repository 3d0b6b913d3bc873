// Matching messages, to find which rank waited for which.
//
// MPI delivers in order between two ranks with one tag and communicator. The recorder numbers the
// messages of each such channel on both sides, and the collectives of each communicator. So all
// endpoints of one message or collective have the same key, and matching is a grouping by key that
// can be done in any order, on any core (bins.h). Their times then show the wait. A receive that
// began before its send waited for a late sender; a send that was still in its call when the
// receive began waited for a late receiver; a rank in a collective waited for the last to arrive.
// A call such as MPI_Waitall has several endpoints, so a second grouping, by call, keeps only its
// longest wait.
#pragma once

#include "analysis/diagnose/account/accounts.h"
#include "analysis/diagnose/ranks/bins.h"

namespace furrow::analysis {

// All readers call this, and each gets a part of the waits in its `job`.
void match_endpoints(const trace::Trace& trace, cluster::RankGroup& readers, Bins& endpoints,
                     size_t most_in_memory, JobAccount& job);

}  // namespace furrow::analysis
