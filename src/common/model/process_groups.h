// Collectives of other libraries than MPI: Gloo's under PyTorch, and NCCL's. They are told with the
// roles and marks of mpi.h and mpi_requests.h, and a group of processes is a communicator.
//
// Beginning a collective never blocks, and leaves a `join` mark. If a thread then waits for it,
// that is a call with a `collective` mark. If it runs on a device, it is the first kernel of
// communication that the thread launches after the `join`.
#pragma once

#include "common/model/mpi_requests.h"

namespace furrow::groups {

// Its text is the collective's name, and `size` is 0 where the library does not tell it.
constexpr CallSpec join_mark(Domain domain, Detail kind) {
  return {domain,      4,   0, mpi::kJoin.name, "u bytes,u communicator,u sequence,u size",
          Role::kJoin, kind};
}

// A communicator's number, from a hash that all its ranks have. It fits a double, as JSON needs,
// and is none of MPI's special ones.
constexpr uint64_t number_from(uint64_t hash) { return hash >> 11 | 2; }

}  // namespace furrow::groups
