#include "inprocess/sources/mpi/requests.h"

namespace furrow::mpi {
namespace {

constinit Pool<Request> request_pool;
constinit HashMap<Request*> requests_by_handle;

}  // namespace

void Collective::mark(Call& call, const Communicator& communicator) const {
  call.mark(function->collective, function->name(), bytes, received_bytes, root, number, sequence,
            communicator.size());
}

namespace requests {

bool are_none() { return requests_by_handle.is_empty(); }

Request* find(Handle handle) { return requests_by_handle.find(handle); }

Request* add(Request::Kind kind, Handle handle, Communicator* communicator, bool is_persistent) {
  Request* const added = request_pool.make([&] {
    // Field by field, since GCC would clear an aggregate of this size with a slow instruction.
    Request request;  // NOLINT(*-member-init)
    request.kind = kind;
    request.is_exchange = request.is_claimed = request.is_cancelling = false;
    request.is_persistent = is_persistent;
    request.is_active = !is_persistent;
    request.send_sequence = 0;
    request.send_number = 0;
    request.communicator = communicator;
    request.handle = handle;
    request.receive = nullptr;
    request.envelope = {};
    return request;
  });
  if (added == nullptr) return nullptr;
  if (communicator != nullptr) communicators::hold(*communicator);
  return requests_by_handle[handle] = added;
}

void move(Request& request, Handle handle) {
  requests_by_handle.erase(std::exchange(request.handle, handle), &request);
  requests_by_handle[handle] = &request;
}

void remove(Request& request) {
  requests_by_handle.erase(request.handle, &request);
  if (request.communicator != nullptr) communicators::release(*request.communicator);
  request_pool.give_back(&request);
}

}  // namespace requests
}  // namespace furrow::mpi
