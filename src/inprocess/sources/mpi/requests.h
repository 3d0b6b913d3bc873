// The requests whose start or completion has a mark.
#pragma once

#include "inprocess/sources/mpi/messages.h"

namespace furrow::mpi {

// What a collective's mark will say.
struct Collective {
  void mark(Call& call, const Communicator& communicator) const;

  const Function* function;
  uint64_t bytes;
  uint64_t received_bytes;
  int64_t root;
  uint64_t number;  // of its communicator
  uint64_t sequence;
};

struct Request {
  enum class Kind : uint8_t { kSend, kReceive, kCollective };

  // Not under a Guard.
  [[nodiscard]] Envelope message_in(Status status) const {
    // MPICH 4.0 leaves that of MPI_Isendrecv unset.
    if (is_exchange) status = {envelope.peer, envelope.tag, kSuccess, false, envelope.bytes};
    return envelope_in(status, *communicator);
  }

  // 0 for none. MPICH 5 gives a persistent request's status only once, and that is the program's.
  [[nodiscard]] Handle handle_to_ask_about() const {
    return is_persistent && !library.abi.has_pointers ? 0 : handle;
  }

  void post_receive(Call& call, uint64_t after) {
    receive = messages::post(*communicator, envelope.peer, envelope.tag, after);
    if (receive == nullptr) return;
    receive->request = handle_to_ask_about();
    mark_post(call);
  }

  void mark_post(Call& call) const {
    receive->number = messages::new_request_number();
    call.mark(kPost, "", receive->number, envelope.world_peer, envelope.tag, communicator->number);
  }

  void end_send(Call& call, bool was_cancelled) {
    if (send_number != 0) call.mark(kComplete, "", std::exchange(send_number, 0), was_cancelled);
  }

  // A plain send needs none: its handle becomes null when it completes.
  [[nodiscard]] bool needs_status() const {
    return kind != Kind::kSend || is_persistent || is_cancelling;
  }

  void be_awaited_by(Call& call) const {
    const uint64_t number = communicator->number;
    if (kind == Kind::kCollective) {
      call.await(PendingKind::kCollective, collective.number, static_cast<int>(collective.root), 0,
                 collective.sequence);
    } else if (kind == Kind::kSend) {
      call.await(PendingKind::kSend, number, envelope.world_peer, envelope.tag, send_sequence,
                 envelope.bytes);
    } else if (receive != nullptr) {
      call.await(PendingKind::kReceive, number, envelope.world_peer, envelope.tag, receive->number);
    }
  }

  Kind kind;
  bool is_exchange;
  bool is_persistent;
  bool is_active;
  // A call has it. The library may free it there, and give its handle to another thread, at once.
  bool is_claimed;
  bool is_cancelling;
  uint32_t send_sequence;
  uint64_t send_number;  // while a send is active, also that of MPI_Isendrecv
  Communicator* communicator;
  Handle handle;
  Receive* receive;  // while one is active
  union {
    Envelope envelope;  // as the program gave it
    Collective collective;
  };
};

// All of these need a Guard.
namespace requests {

// A matched message is kept as a request is, though MPICH may give both the same handle.
constexpr Handle key_of_message(Handle message) { return message | uint64_t{1} << 63; }

bool are_none();
Request* find(Handle handle);
// Null on failure.
Request* add(Request::Kind kind, Handle handle, Communicator* communicator, bool is_persistent);
void move(Request& request, Handle handle);
void remove(Request& request);

}  // namespace requests
}  // namespace furrow::mpi
