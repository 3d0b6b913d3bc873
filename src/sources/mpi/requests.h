// The requests whose start or completion has a mark. That of a plain send has none.
#pragma once

#include "sources/mpi/messages.h"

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
  enum class Kind : uint8_t { kSend, kReceive, kCollective, kCancelledSend };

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

  void post_receive(uint64_t after) {
    receive = messages::post(*communicator, envelope.peer, envelope.tag, after);
    if (receive != nullptr) receive->request = handle_to_ask_about();
  }

  Kind kind;
  bool is_exchange;
  bool is_persistent;
  bool is_active;
  // A call has it. The library may free it there, and give its handle to another thread, at once.
  bool is_claimed;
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
