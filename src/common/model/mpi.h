// What MPI calls do, in terms that hold for every call and every library.
//
// A call is a range whose op is the function's name. What it does to other ranks is told by these
// marks, on the same thread and inside that range. Ranks are those of MPI_COMM_WORLD, and a
// communicator has the same number on all of its ranks.
#pragma once

#include "common/model/device.h"

namespace furrow::mpi {

inline constexpr uint64_t kWorld = 0;
inline constexpr uint64_t kUnknownCommunicator = 1;  // in a call's arguments, never in a mark
inline constexpr int64_t kNoRoot = -1;

// A call's own arguments have ranks of its communicator, or these, whatever its library's are.
inline constexpr int kAnySource = -1;
inline constexpr int kProcNull = -2;
inline constexpr int kThisRoot = -3;  // MPI_ROOT

// `sequence` counts the messages of one sender, receiver, communicator and tag from 0, in the
// order in which MPI matches them. So these five name a message, even in a part of a trace.
inline constexpr const char* kMessageArgs = "u bytes,s peer,s tag,u communicator,u sequence";

// At the start of the call that begins the send.
inline constexpr CallSpec kSend = {Domain::kMpi, 5, 0, "send", kMessageArgs, Role::kSend};
// At the end of that call, if the library refused it. The next send takes its sequence.
inline constexpr CallSpec kUnsent = {Domain::kMpi, 5, 0, "unsent", kMessageArgs, Role::kUnsent};
// At the end of the call that completes the receive, with what really came. Seldom, it is that of a
// later call: the one that completes an earlier wildcard receive, on which its sequence depends.
inline constexpr CallSpec kReceive = {Domain::kMpi, 5, 0, "receive", kMessageArgs, Role::kReceive};

// At the end of the call that completes a collective: the collective itself, or a wait or test.
// `sequence` counts the communicator's collectives from 0. The mark's text is the function that
// began it, as in "collective: MPI_Allreduce".
inline constexpr CallSpec kCollective = {
    Domain::kMpi,
    6,
    0,
    "collective",
    "u bytes,u received_bytes,s root,u communicator,u sequence,u size",
    Role::kCollective};

// Once on each rank of a communicator, when it is made, even if that call is left out. `rank` is
// its place there. Windows, files and persistent collectives count as communicators.
inline constexpr CallSpec kCommunicator = {
    Domain::kMpi, 3, 0, "communicator", "u communicator,u size,u rank", Role::kCommunicator};

// One-sided transfers, at the start of their calls. `peer` is the target.
inline constexpr CallSpec kPut = {Domain::kMpi, 2, 0, "put", "u bytes,s peer", Role::kPut};
inline constexpr CallSpec kGet = {Domain::kMpi, 2, 0, "get", "u bytes,s peer", Role::kGet};

}  // namespace furrow::mpi
