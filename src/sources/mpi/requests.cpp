#include "sources/mpi/requests.h"

namespace furrow::mpi {
namespace {

constinit Pool<Request> request_pool;
constinit Table<Request*> requests_by_handle;

}  // namespace

void Collective::mark(Call& call, const Communicator& communicator) const {
  call.mark(
      function->collective,
      {bytes, received_bytes, signed_arg(root), number, sequence, signed_arg(communicator.size())},
      function->row.name());
}

namespace requests {

bool are_none() { return requests_by_handle.is_empty(); }

Request* find(Handle handle) { return requests_by_handle.find(handle); }

void add(const Request& request) {
  Request* const added = request_pool.make(request);
  if (added == nullptr) return;
  if (added->communicator != nullptr) communicators::hold(*added->communicator);
  requests_by_handle[added->handle] = added;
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
