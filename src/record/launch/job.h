// The parallel job that this process is a rank of, or that its command may start.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/model/rank.h"

namespace furrow::launch {

// A shell that Slurm gave the user has a rank's variables. After this, they count for nothing here
// or in any child.
void disown_interactive_step();

// The same for all ranks of this job, and as far as the launcher allows for no other job.
uint64_t launch_identity();

// The socket on which this rank's MPI speaks to its launcher, or -1. MPICH's launcher kills the
// whole rank once it closes, so a supervisor holds it until it has noted how the program ended.
int line_to_launcher();

// False also where the launcher does not say.
bool job_is_on_one_node();

// What a supervisor outside a job asks of the supervisors of its ranks. See
// common/model/invitation.h.
struct Invitation {
  uint64_t job = 0;
  std::vector<std::string> options;  // of `furrow record`

  [[nodiscard]] std::string for_environment() const;
  // Throws an Error if the terms are not from this release of Furrow.
  static Invitation from_terms(std::string_view terms);
};

}  // namespace furrow::launch
