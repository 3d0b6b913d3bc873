// What an operation means. Its source says so, the trace stores it, and analyses and exports go by
// it and not by names. The values are stored: add new ones at the end.
#pragma once

#include <cstdint>

namespace furrow {

enum class Role : uint8_t {
  kAnnotation,  // named by the program itself
  kCall,        // of a library, with no more to say about it
  kLaunch,      // a call that hands a kernel or a graph to a device
  kDeviceWait,  // a call that returns once a device has caught up
  kWait,        // a call that only waits for something else
  kOther,       // a runtime's own affair
  kOverhead,    // Furrow's

  // Teams of threads.
  kTeam,    // forks and joins one; its arguments are the team's id and the size that is asked for
  kMember,  // a thread's part in one: the team's id, the thread's number, and the team's size
  kWorkshare,
  kAlone,  // work that one thread does for its team
  kTask,
  kSync,  // the runtime's own work around a wait
  kBarrierWait,
  kTaskWait,
  kLockWait,
  kLockHeld,

  // Devices. The first argument of a copy, an allocation or a free is its size.
  kKernel,  // this and the next are on a device's track
  kCopy,
  kAllocate,
  kFree,
  kCodeLoad,      // a mark, whose subject is the code object's URI
  kKernelSymbol,  // a mark, whose subject is the symbol

  kVariable,  // a mark named NAME=VALUE, from the environment

  // Calls by which ranks communicate.
  kMpiCall,
  kPoll,  // one that looks for a message or a completion, and is made again and again
  kJobStart,
  kJobEnd,
  kJobAbort,

  // The marks inside those calls. See mpi.h and mpi_requests.h.
  kSend,
  kReceive,
  kCollective,
  kCommunicator,
  kPut,
  kGet,
  kUnsent,
  kPost,
  kComplete,
  kJoin,
  kStalled,
  kPending,

  kOperator,  // of a framework such as PyTorch
  kFunction,  // a call of any of the program's functions, with its place
};
inline constexpr Role kLastRole = Role::kFunction;

// Which construct it is, where a role has several.
enum class Detail : uint8_t {
  kNone,

  // Of kWorkshare and kAlone. A thread that passes a `single` by has the role kOther.
  kLoop,
  kTaskLoop,
  kSections,
  kSingle,
  kMasked,
  // Of kSync and kBarrierWait. kBarrier is also a collective.
  kBarrier,
  kImplicitBarrier,
  kChildTasks,
  // Of kLockWait and kLockHeld.
  kCritical,
  kOrdered,
  kAtomic,
  // Of kOther: what a runtime does with a device's memory.
  kTransfer,
  kAllocation,
  kRelease,

  // Of kCopy.
  kHostToHost,
  kHostToDevice,
  kDeviceToHost,
  kDeviceToDevice,
  kFill,
  kMap,
  kUnmap,
  // Of kAllocate and kFree.
  kScratch,

  // Of kMpiCall and kPoll.
  kPointToPoint,  // sends, receives and probes
  kOneSided,      // all that is done with a window
  kFileIo,
  kAwaitAll,  // blocks until all of its requests are complete: MPI_Wait, MPI_Waitall
  kAwaitAny,  // or until some are: MPI_Waitany, MPI_Waitsome

  // Collectives, blocking or not: both the call and its kCollective mark have one. The `_init`
  // forms only prepare one, and have none but kNeighbors.
  kBroadcast,
  kScatter,
  kScatterV,
  kGather,
  kGatherV,
  kReduce,
  kAllGather,
  kAllGatherV,
  kAllToAll,
  kAllToAllV,
  kAllToAllW,
  kAllReduce,
  kReduceScatter,
  kReduceScatterBlock,
  kScan,
  kExclusiveScan,
  kNeighbors,
  kSplit,  // MPI_Comm_split

  // Of kAnnotation: a profiler's own mark of one step. Its first argument is the step's number.
  kStep,
  // Of kOperator: one that only holds others.
  kCompound,

  // Of kKernel: its kind.
  kCommunication,
  kMatrixProduct,
  kConvolution,
  kAttention,
  kNormalization,
  kReduction,
  kElementwise,
  kDataMovement,
  kTransform,  // Fourier's
  kOptimizer,  // also of kAnnotation: an optimizer's step

  // Of kAnnotation.
  kLoader,   // fetches the next batch
  kCompile,  // a part of a compilation
  // Of kOperator. Like kCompound, these only hold others.
  kBackward,
  kCompiled,  // a region of compiled code

  // Of kMpiCall and kJobStart: it is not MPI's but a process group's, whose job has no kJobEnd.
  kProcessGroup,
};
inline constexpr Detail kLastDetail = Detail::kProcessGroup;

template <typename... Roles>
constexpr bool is_any_of(Role role, Roles... others) {
  return ((role == others) || ...);
}

// A call of a library other than MPI.
constexpr bool is_api_call(Role role) {
  using enum Role;
  return is_any_of(role, kCall, kLaunch, kDeviceWait, kWait, kAllocate, kFree);
}

constexpr bool is_memory_change(Role role) { return is_any_of(role, Role::kAllocate, Role::kFree); }

// A thread that enters such a range goes on with its own work, as far as its team can tell.
constexpr bool is_plain(Role role) {
  return is_any_of(role, Role::kAnnotation, Role::kOperator, Role::kFunction) || is_api_call(role);
}

constexpr bool is_mpi_call(Role role) { return role >= Role::kMpiCall && role <= Role::kJobAbort; }
// A call, or a mark inside one.
constexpr bool is_mpi(Role role) { return role >= Role::kMpiCall && role <= Role::kPending; }

// Whether its length is up to other threads or ranks.
constexpr bool is_wait(Role role) {
  using enum Role;
  return is_any_of(role, kWait, kSync, kBarrierWait, kTaskWait, kLockWait, kOverhead) ||
         is_mpi_call(role);
}

}  // namespace furrow
