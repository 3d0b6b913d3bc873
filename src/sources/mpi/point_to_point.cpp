// The calls that begin sends and receives.
#include "sources/mpi/behaviours.h"
#include "sources/mpi/requests.h"

namespace furrow::mpi {
namespace {

// Runs the call through `run`.
template <typename Run>
void with_send(Call& call, Run run) {
  const std::optional message = envelope_to_send(call);
  if (!message) return run();
  uint32_t sequence = 0;
  {
    const Guard guard;
    sequence = messages::send(call, *call.communicator(), *message);
  }
  run();
  if (library.is_refusal(call.result())) [[unlikely]] {
    const Guard guard;
    messages::unsend(call, *call.communicator(), *message, sequence);
  }
}

uint64_t postings_so_far(const Communicator& communicator) {
  const Guard guard;
  return communicator.postings;
}

// Runs a call that gives a status. Empty unless it has taken a message.
std::optional<Envelope> run_for_message(Call& call, const Communicator& communicator) {
  AnyStatus room;
  call.insist_on(Role::kStatus, &room);
  call.run();
  if (!library.has_matched(call.result())) return std::nullopt;
  if (call.has(Role::kFlag) && *call.pointer<int>(Role::kFlag) == 0) return std::nullopt;
  return envelope_in(library.abi.status_at(call.pointer(Role::kStatus)), communicator);
}

void receive_now(Call& call, Communicator& communicator) {
  const uint64_t after = postings_so_far(communicator);
  if (const std::optional message = run_for_message(call, communicator)) {
    const Guard guard;
    messages::receive(call, communicator, *message, after);
  }
}

void receive_later(Call& call, Communicator& communicator) {
  const uint64_t after = postings_so_far(communicator);
  if (!call.run()) return;
  Request request{.kind = Request::Kind::kReceive,
                  .is_exchange = call.has(Role::kDestination),
                  .is_persistent = call.form() == Form::kPersistent,
                  .communicator = &communicator,
                  .handle = call.handle_at(Role::kRequests),
                  .envelope = {call.integer(Role::kSource), Group::kOutsider,
                               call.integer(Role::kReceiveTag), 0}};
  if (request.is_exchange) {
    if (request.envelope.peer == library.abi.any_source || request.envelope.tag == kAnyTag) {
      return report_gap(
          "what MPI_Isendrecv takes with a wildcard, so later messages may be paired wrongly");
    }
    request.envelope.bytes =
        library.bytes_of(call.count(Role::kReceiveCount), call.handle(Role::kReceiveType));
  }
  const Guard guard;
  if (!request.is_persistent) {
    request.receive =
        messages::post(communicator, request.envelope.peer, request.envelope.tag, after);
    if (request.receive == nullptr) return;
    request.receive->request = request.handle;
    request.is_active = true;
  }
  requests::add(request);
}

}  // namespace

void behaviours::send(Call& call) {
  if (call.form() != Form::kPersistent) return with_send(call, [&] { call.run(); });
  if (!call.run()) return;
  if (const std::optional message = envelope_to_send(call)) {
    const Guard guard;
    requests::add({.kind = Request::Kind::kSend,
                   .is_persistent = true,
                   .communicator = call.communicator(),
                   .handle = call.handle_at(Role::kRequests),
                   .envelope = *message});
  }
}

void behaviours::receive(Call& call) {
  if (call.communicator() == nullptr || call.integer(Role::kSource) == library.abi.proc_null) {
    call.run();
  } else if (call.form() == Form::kBlocking) {
    receive_now(call, *call.communicator());
  } else {
    receive_later(call, *call.communicator());
  }
}

void behaviours::exchange(Call& call) {
  with_send(call, [&] { receive(call); });
}

void behaviours::match(Call& call) {
  Communicator* const communicator = call.communicator();
  if (communicator == nullptr) return plain(call);
  const uint64_t after = postings_so_far(*communicator);
  const std::optional message = run_for_message(call, *communicator);
  if (!message) return;
  const Guard guard;
  if (Receive* receive = messages::post(*communicator, message->peer, message->tag, after)) {
    messages::learn(*receive, message);
    requests::add({.kind = Request::Kind::kReceive,
                   .is_active = true,
                   .communicator = communicator,
                   .handle = requests::key_of_message(call.handle_at(Role::kMessage)),
                   .receive = receive,
                   .envelope = *message});
  }
}

void behaviours::receive_matched(Call& call) {
  Request* request = nullptr;
  {
    const Guard guard;
    request = requests::find(requests::key_of_message(call.handle_at(Role::kMessage)));
  }
  if (request == nullptr) return plain(call);
  if (call.form() == Form::kNonBlocking) {
    if (!call.run()) return;
    const Guard guard;
    return requests::move(*request, call.handle_at(Role::kRequests));
  }
  const std::optional message = run_for_message(call, *request->communicator);
  if (library.is_refusal(call.result())) return;
  const Guard guard;
  if (message) messages::learn(*request->receive, message);
  messages::finish(call, *request->receive);
  requests::remove(*request);
}

}  // namespace furrow::mpi
