#include "inprocess/sources/mpi/messages.h"

#include "common/model/mpi.h"

namespace furrow::mpi {
namespace {

constinit Pool<Receive> receives;
constinit uint64_t last_request_number = 0;

inline Envelope addressed(const Communicator& communicator, int peer, int tag) {
  const Group& peers = communicator.peers();
  if (!peers.has(peer) || tag < 0) return kNoMessage;
  const int world_peer = peers.world_rank_of(peer);
  if (world_peer != Group::kOutsider) return Envelope{peer, world_peer, tag, 0};
  report_gap("messages to and from processes outside MPI_COMM_WORLD");
  return kNoMessage;
}

inline void mark_message(Call& call, const CallSpec& spec, const Communicator& communicator,
                         const Envelope& message, uint32_t sequence) {
  call.mark(spec, "", message.bytes, message.world_peer, message.tag, communicator.number,
            sequence);
}

inline void mark_request(Call& call, const CallSpec& spec, const Communicator& communicator,
                         const Envelope& message, uint32_t sequence, uint64_t request) {
  call.mark(spec, "", message.bytes, message.world_peer, message.tag, communicator.number, sequence,
            request);
}

// While a thread waits for the lock, others number later messages. With the time from before that
// wait, its receive would seem to come before the send of the same number.
inline void mark_receive(Call& call, const Communicator& communicator, const Envelope& message,
                         uint32_t sequence, uint64_t request = 0) {
  if (library.is_threaded) call.read_clock();
  if (request == 0) return mark_message(call, kReceive, communicator, message, sequence);
  mark_request(call, kRequestedReceive, communicator, message, sequence, request);
}

void leave_list(Receive& receive) {
  Communicator& communicator = *receive.communicator;
  (receive.previous != nullptr ? receive.previous->next : communicator.first_unnumbered) =
      receive.next;
  (receive.next != nullptr ? receive.next->previous : communicator.last_unnumbered) =
      receive.previous;
  receive.is_waiting = false;
}

void record_and_free(Call& call, Receive& receive) {
  if (!receive.is_silent) {
    mark_receive(call, *receive.communicator, receive.envelope, receive.sequence, receive.number);
  } else if (receive.number != 0) {
    call.mark(kComplete, "", receive.number, !receive.is_freed);
  }
  communicators::release(*receive.communicator);
  receives.give_back(&receive);
}

void give_number(Call& call, Receive& receive) {
  Communicator& communicator = *receive.communicator;
  receive.sequence = communicator.channel(receive.envelope.peer, receive.envelope.tag).received++;
  leave_list(receive);
  if (!receive.is_over) return;
  --communicator.overdue;
  record_and_free(call, receive);
}

void ask_about(Receive& receive) {
  if (receive.request == 0) return;
  if (const std::optional status = library.status_of(receive.request)) {
    messages::learn(receive, envelope_in(*status, *receive.communicator));
  }
}

// An earlier receive that could have taken this one's message has taken another, or was cancelled.
// If it is a wildcard whose message is still on its way, the number has to wait for it.
[[gnu::noinline]] void try_to_number(Call& call, Receive& receive) {
  Receive* next = receive.communicator->first_unnumbered;
  while (next->order < receive.after) {
    Receive& earlier = *std::exchange(next, next->next);
    if (!earlier.may_take(receive.envelope)) continue;
    if (!earlier.is_certain) ask_about(earlier);
    if (!earlier.is_waiting) continue;
    if (!earlier.is_certain) return;
    if (earlier.may_take(receive.envelope)) give_number(call, earlier);
  }
  give_number(call, receive);
}

[[gnu::noinline]] void number_overdue(Call& call, Communicator& communicator) {
  for (Receive* next = communicator.first_unnumbered; next != nullptr;) {
    Receive& receive = *std::exchange(next, next->next);
    if (receive.is_over) try_to_number(call, receive);
  }
}

}  // namespace

Envelope envelope_to_send(const Call& call) {
  const int64_t count = call.count(Param::kSendCount);
  const Handle type = call.handle(Param::kSendType);
  if (call.communicator() == nullptr || count < 0 || (count > 0 && !library.is_datatype(type))) {
    return kNoMessage;
  }
  Envelope message = addressed(*call.communicator(), call.integer(Param::kDestination),
                               call.integer(Param::kSendTag));
  if (message) message.bytes = library.bytes_of(count, type);
  return message;
}

Envelope envelope_in(const Status& status, const Communicator& communicator) {
  if (status.is_cancelled) return kNoMessage;
  Envelope message = addressed(communicator, status.source, status.tag);
  if (message) message.bytes = status.bytes;
  return message;
}

Envelope envelope_to_receive(const Call& call, const Communicator& communicator) {
  static_assert(kAnyTag == kAnyValue);
  const int source = call.integer(Param::kSource);
  int world_peer = kAnyValue;
  if (source != library.abi.any_source) {
    world_peer = communicator.peers().world_rank_of(source);
    if (world_peer == Group::kOutsider) world_peer = kOutsidePeer;
  }
  return {source, world_peer, call.integer(Param::kReceiveTag), 0};
}

namespace messages {

uint64_t new_request_number() { return ++last_request_number; }

uint32_t send(Call& call, Communicator& communicator, const Envelope& message, uint64_t request) {
  const uint32_t sequence = communicator.channel(message.peer, message.tag).sent++;
  if (request == 0) {
    mark_message(call, kSend, communicator, message, sequence);
  } else {
    mark_request(call, kRequestedSend, communicator, message, sequence, request);
  }
  return sequence;
}

void unsend(Call& call, Communicator& communicator, const Envelope& message, uint32_t sequence) {
  --communicator.channel(message.peer, message.tag).sent;
  mark_message(call, kUnsent, communicator, message, sequence);
}

Receive* post(Communicator& communicator, int source, int tag, uint64_t after) {
  Receive* const receive = receives.make([&] {
    return Receive{
        .communicator = &communicator,
        .envelope = {source, Group::kOutsider, tag, 0},
        .request = 0,
        .number = 0,
        .order = communicator.postings++,
        .after = after,
        .previous = communicator.last_unnumbered,
        .next = nullptr,
        .sequence = 0,
        .is_certain = source != library.abi.any_source && tag != kAnyTag,
        .is_waiting = true,
        .is_over = false,
        .is_silent = false,
        .is_freed = false,
    };
  });
  if (receive == nullptr) return nullptr;
  communicators::hold(communicator);
  (receive->previous != nullptr ? receive->previous->next : communicator.first_unnumbered) =
      receive;
  return communicator.last_unnumbered = receive;
}

void receive(Call& call, Communicator& communicator, const Envelope& message, uint64_t after) {
  if (communicator.first_unnumbered == nullptr) [[likely]] {
    mark_receive(call, communicator, message,
                 communicator.channel(message.peer, message.tag).received++);
  } else if (Receive* posted = post(communicator, message.peer, message.tag, after)) {
    learn(*posted, message);
    finish(call, *posted);
  }
}

void learn(Receive& receive, const Envelope& message) {
  receive.request = 0;
  receive.is_certain = true;
  receive.is_silent = !message;
  if (message) {
    receive.envelope = message;
  } else if (receive.is_waiting) {
    leave_list(receive);
  }
}

void finish(Call& call, Receive& receive) {
  Communicator& communicator = *receive.communicator;
  const bool were_any_overdue = communicator.overdue != 0;
  if (receive.is_waiting) {
    receive.is_over = true;
    ++communicator.overdue;
    (receive.previous == nullptr ? give_number : try_to_number)(call, receive);
  } else {
    record_and_free(call, receive);
  }
  if (were_any_overdue) number_overdue(call, communicator);
}

}  // namespace messages
}  // namespace furrow::mpi
