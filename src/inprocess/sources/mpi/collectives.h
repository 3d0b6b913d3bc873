#pragma once

#include "inprocess/sources/mpi/call.h"

namespace furrow::mpi {

// The bytes that a rank gives from its send buffer and gets in its receive buffer. A call in place
// counts as if it had both.
struct Volume {
  uint64_t sent = 0;
  uint64_t received = 0;
};

// After a call that every rank of the communicator makes. Counts it, sees to its mark, and returns
// its sequence.
uint64_t note_collective(Call& call, Communicator& communicator, Volume volume = {});

// Before the call is run.
void await_collective(Call& call);

}  // namespace furrow::mpi
