// The marks that follow non-blocking operations, and those that tell what a stalled call waits for.
// They add to those of common/model/mpi.h, and keep its conventions.
#pragma once

#include "common/model/mpi.h"

namespace furrow::mpi {

// A process numbers its non-blocking sends and receives from 1. Their `send` and `receive` marks
// have that number as one more argument.
inline constexpr const char* kRequestedMessageArgs =
    "u bytes,s peer,s tag,u communicator,u sequence,u request";
inline constexpr CallSpec kRequestedSend = {Domain::kMpi,          6,          0, kSend.name,
                                            kRequestedMessageArgs, Role::kSend};
inline constexpr CallSpec kRequestedReceive = {
    Domain::kMpi, 6, 0, kReceive.name, kRequestedMessageArgs, Role::kReceive};

// At the end of the call that begins a non-blocking receive. Its peer and tag may be wildcards.
inline constexpr CallSpec kPost = {
    Domain::kMpi, 4, 0, "post", "u request,s peer,s tag,u communicator", Role::kPost};
// At the end of the call that ends a request with no `receive`: a send, or a receive that was
// cancelled or freed.
inline constexpr CallSpec kComplete = {Domain::kMpi,   2, 0, "complete", "u request,u cancelled",
                                       Role::kComplete};
// At the end of the call that begins a non-blocking collective.
inline constexpr CallSpec kJoin = {Domain::kMpi, 2, 0, "join", "u communicator,u sequence",
                                   Role::kJoin};

// The collector writes these two into a call that has lasted long, or that its process died in. The
// first is named after the call's site, and counts what the call waits for. One of the second
// follows for each of those, as far as there was room.
inline constexpr CallSpec kStalled = {Domain::kMpi,  1, 0, "stalled", "u operations",
                                      Role::kStalled};
inline constexpr CallSpec kPending = {
    Domain::kMpi,  6, 0, "pending", "u kind,s peer,s tag,u communicator,u sequence,u bytes",
    Role::kPending};

// In a `pending` mark, a receive's `sequence` is its request, or 0, and a collective's `peer` is
// its root.
enum class PendingKind : uint8_t { kSend = 0, kReceive = 1, kCollective = 2 };

inline constexpr int kAnyValue = -1;     // for a wildcard's peer or tag
inline constexpr int kOutsidePeer = -2;  // for a process outside MPI_COMM_WORLD

}  // namespace furrow::mpi
