// What a range says about the thread that is in it. Analyses go by this, and know no source.
#pragma once

#include <cstdint>

#include "trace/label.h"

namespace furrow::analysis {

enum class Role : uint8_t {
  kAnnotation,  // the program's own; the thread goes on as it was
  kTeam,        // forks and joins a team, with its id and the size that is asked for
  kMember,      // a thread's part in one: the team's id, its number, and the team's size
  kWorkshare,
  kAlone,  // work that one thread does for its team
  kTask,
  kSync,  // the runtime's own work around a wait
  kBarrierWait,
  kTaskWait,
  kLockWait,
  kLockHeld,
  kOther,
  kKernel,    // this and the next are on a device's track
  kCopy,      // its first argument is its size
  kOverhead,  // Furrow's

  // All from here on are MPI's.
  kMpiCall,
  kPoll,  // a call that may come back with nothing
  kJobStart,
  kJobEnd,
};

constexpr bool is_mpi(Role role) { return role >= Role::kMpiCall; }

Role role_of(const trace::OperationInfo& operation);
bool is_wait(const trace::OperationInfo& operation);
// Whether the program names the ranges of this domain itself.
bool is_programs_own(std::string_view domain);

}  // namespace furrow::analysis
