// Gives each message the same sequence number at its sender and its receiver, which exchange
// nothing for that. A reader pairs sends with receives by this number.
//
// MPI matches the messages of one sender, receiver, communicator and tag in the order of their
// sends, to receives in the order in which those were posted. So both ends count. The receiver has
// to count in the order of posting, though receives complete in any order, and one with a wildcard
// shows its peer and tag only then. Each communicator therefore lists its posted receives that have
// no number yet. A completed receive gets its number, and its mark, once every earlier one that
// could have taken the same message has been numbered or is known to have taken another.
#pragma once

#include "inprocess/sources/mpi/call.h"

namespace furrow::mpi {

// Not in a std::optional, whose copies go through memory and cost a sixth of a call.
struct Envelope {
  explicit operator bool() const { return world_peer != Group::kOutsider; }

  int peer;  // in the communicator
  int world_peer;
  int tag;
  uint64_t bytes;
};

inline constexpr Envelope kNoMessage = {0, Group::kOutsider, 0, 0};

// Not under a Guard.
Envelope envelope_to_send(const Call& call);
Envelope envelope_in(const Status& status, const Communicator& communicator);

// What a receive asks for, with wildcards as they are in marks. Not under a Guard.
Envelope envelope_to_receive(const Call& call, const Communicator& communicator);

// A receive from its posting to its mark.
struct Receive {
  [[nodiscard]] bool may_take(const Envelope& message) const {
    return (envelope.peer == message.peer || envelope.peer == library.abi.any_source) &&
           (envelope.tag == message.tag || envelope.tag == kAnyTag);
  }

  Communicator* communicator;
  Envelope envelope;  // may have wildcards, until it is certain
  Handle request;     // while the library may be asked about it
  uint64_t number;    // of its request in marks, or 0 for a blocking one
  // Those whose `order` is below `after` were posted before it. Where threads post at once, neither
  // comes before the other.
  uint64_t order;
  uint64_t after;
  Receive* previous;
  Receive* next;
  uint32_t sequence;
  bool is_certain;  // to take a message with that peer and tag
  bool is_waiting;  // for a number, in the communicator's list
  bool is_over;     // for the program
  bool is_silent;   // the program freed it, so what came is not known
  bool is_freed;
};

// All of these need a Guard.
namespace messages {

// For a non-blocking send or receive.
uint64_t new_request_number();

// Before the library is called, and so before the message can arrive. Returns its sequence.
// `request` is 0 for a blocking one.
uint32_t send(Call& call, Communicator& communicator, const Envelope& message, uint64_t request);
// The library has refused it.
void unsend(Call& call, Communicator& communicator, const Envelope& message, uint32_t sequence);

// `after` is the communicator's `postings` from before the library was called. Null on failure.
Receive* post(Communicator& communicator, int source, int tag, uint64_t after);
// Posts and finishes at once.
void receive(Call& call, Communicator& communicator, const Envelope& message, uint64_t after);

// What came, or that nothing did. Tell of all that a call has completed before finishing any.
void learn(Receive& receive, const Envelope& message);
// Records it, now or as soon as its number is known, and frees it.
void finish(Call& call, Receive& receive);

}  // namespace messages
}  // namespace furrow::mpi
