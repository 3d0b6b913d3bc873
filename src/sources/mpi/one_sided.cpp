#include "model/mpi.h"
#include "sources/mpi/behaviours.h"

namespace furrow::mpi {
namespace {

// The atomic operations have no count.
void mark_transfer(Call& call, const CallSpec& sort, Role count, Role type) {
  const Communicator* const window = call.communicator();
  if (window == nullptr) return;
  const int target = window->peers().world_rank_of(call.integer(Role::kDestination));
  if (target == Group::kOutsider) return;
  const int64_t items = call.has(count) ? call.count(count) : 1;
  call.mark(sort, "", library.bytes_of(items, call.handle(type)), target);
}

}  // namespace

void behaviours::put(Call& call) {
  mark_transfer(call, kPut, Role::kSendCount, Role::kSendType);
  call.run();
}

void behaviours::get(Call& call) {
  mark_transfer(call, kGet, Role::kReceiveCount, Role::kReceiveType);
  call.run();
}

void behaviours::put_and_get(Call& call) {
  if (call.handle(Role::kOperator) != library.no_op) {
    mark_transfer(call, kPut, Role::kSendCount, Role::kSendType);
  }
  get(call);
}

}  // namespace furrow::mpi
