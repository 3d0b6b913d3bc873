// The calls that begin sends and receives.
#include "inprocess/sources/mpi/behaviours.h"
#include "inprocess/sources/mpi/requests.h"

namespace furrow::mpi {
namespace {

// Needs a Guard.
void follow_send(Call& call, const Envelope& message, uint32_t sequence, uint64_t number) {
  const Handle handle = call.result() == kSuccess ? call.handle_at(Param::kRequests) : 0;
  Request* request = nullptr;
  if (handle != 0 && !library.is_shared(handle)) {
    if (call.has(Param::kSource)) request = requests::find(handle);
    if (request == nullptr) {
      request = requests::add(Request::Kind::kSend, handle, call.communicator(), false);
      if (request != nullptr) request->envelope = message;
    }
  }
  if (request == nullptr) return call.mark(kComplete, "", number, false);
  request->send_sequence = sequence;
  request->send_number = number;
}

// Runs the call through `run`.
template <typename Run>
void with_send(Call& call, Run run) {
  const Envelope message = envelope_to_send(call);
  if (!message) return run();
  uint32_t sequence = 0;
  uint64_t request = 0;
  {
    const Guard guard;
    if (call.form() != Form::kBlocking) request = messages::new_request_number();
    sequence = messages::send(call, *call.communicator(), message, request);
  }
  call.await(PendingKind::kSend, call.communicator()->number, message.world_peer, message.tag,
             sequence, message.bytes);
  run();
  if (library.is_refusal(call.result())) [[unlikely]] {
    const Guard guard;
    messages::unsend(call, *call.communicator(), message, sequence);
  } else if (request != 0) {
    const Guard guard;
    follow_send(call, message, sequence, request);
  }
}

void await_message(Call& call, const Communicator& communicator) {
  const Envelope wanted = envelope_to_receive(call, communicator);
  call.await(PendingKind::kReceive, communicator.number, wanted.world_peer, wanted.tag, 0);
}

uint64_t postings_so_far(const Communicator& communicator) {
  const Guard guard;
  return communicator.postings;
}

// Runs a call that gives a status. Empty unless it has taken a message.
Envelope run_for_message(Call& call, const Communicator& communicator) {
  AnyStatus room;
  call.require_status(Param::kStatus, &room);
  call.run();
  if (!library.has_matched(call.result())) return kNoMessage;
  if (call.has(Param::kFlag) && *call.pointer<int>(Param::kFlag) == 0) return kNoMessage;
  Status status = library.abi.status_at(call.pointer(Param::kStatus));
  status.is_cancelled =
      false;  // only a request can be, and MPICH's probes leave that bit as it was
  return envelope_in(status, communicator);
}

void receive_now(Call& call, Communicator& communicator) {
  const uint64_t after = postings_so_far(communicator);
  await_message(call, communicator);
  if (const Envelope message = run_for_message(call, communicator)) {
    const Guard guard;
    messages::receive(call, communicator, message, after);
  }
}

void receive_later(Call& call, Communicator& communicator) {
  const uint64_t after = postings_so_far(communicator);
  if (!call.run()) return;
  Envelope wanted = envelope_to_receive(call, communicator);
  const bool is_exchange = call.has(Param::kDestination);
  if (is_exchange) {
    if (wanted.peer == library.abi.any_source || wanted.tag == kAnyTag) {
      return report_gap(
          "what MPI_Isendrecv takes with a wildcard, so later messages may be paired wrongly");
    }
    wanted.bytes =
        library.bytes_of(call.count(Param::kReceiveCount), call.handle(Param::kReceiveType));
  }
  const Guard guard;
  Request* const request = requests::add(Request::Kind::kReceive, call.handle_at(Param::kRequests),
                                         &communicator, call.form() == Form::kPersistent);
  if (request == nullptr) return;
  request->is_exchange = is_exchange;
  request->envelope = wanted;
  if (request->is_active) request->post_receive(call, after);
}

}  // namespace

[[gnu::flatten]] void behaviours::send(Call& call) {
  if (call.form() != Form::kPersistent) return with_send(call, [&] { call.run(); });
  if (!call.run()) return;
  if (const Envelope message = envelope_to_send(call)) {
    const Guard guard;
    Request* const request = requests::add(Request::Kind::kSend, call.handle_at(Param::kRequests),
                                           call.communicator(), true);
    if (request != nullptr) request->envelope = message;
  }
}

[[gnu::flatten]] void behaviours::receive(Call& call) {
  if (call.communicator() == nullptr || call.integer(Param::kSource) == library.abi.proc_null) {
    call.run();
  } else if (call.form() == Form::kBlocking) {
    receive_now(call, *call.communicator());
  } else {
    receive_later(call, *call.communicator());
  }
}

void behaviours::send_and_receive(Call& call) {
  with_send(call, [&] { receive(call); });
}

void behaviours::probe(Call& call) {
  if (call.communicator() != nullptr) await_message(call, *call.communicator());
  call.run();
}

void behaviours::matched_probe(Call& call) {
  Communicator* const communicator = call.communicator();
  if (communicator == nullptr) return plain(call);
  const uint64_t after = postings_so_far(*communicator);
  await_message(call, *communicator);
  const Envelope message = run_for_message(call, *communicator);
  if (!message) return;
  const Guard guard;
  const Handle key = requests::key_of_message(call.handle_at(Param::kMessage));
  if (Request* const request = requests::add(Request::Kind::kReceive, key, communicator, false)) {
    request->envelope = message;
    request->receive = messages::post(*communicator, message.peer, message.tag, after);
    if (request->receive != nullptr) messages::learn(*request->receive, message);
  }
}

void behaviours::receive_matched(Call& call) {
  Request* request = nullptr;
  {
    const Guard guard;
    request = requests::find(requests::key_of_message(call.handle_at(Param::kMessage)));
  }
  if (request == nullptr || request->receive == nullptr) return plain(call);
  if (call.form() == Form::kNonBlocking) {
    if (!call.run()) return;
    const Guard guard;
    request->mark_post(call);
    return requests::move(*request, call.handle_at(Param::kRequests));
  }
  const Envelope message = run_for_message(call, *request->communicator);
  if (library.is_refusal(call.result())) return;
  const Guard guard;
  if (message) messages::learn(*request->receive, message);
  messages::finish(call, *request->receive);
  requests::remove(*request);
}

}  // namespace furrow::mpi
