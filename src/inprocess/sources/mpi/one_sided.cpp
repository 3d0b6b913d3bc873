#include "common/model/mpi.h"
#include "inprocess/sources/mpi/behaviours.h"

namespace furrow::mpi {
namespace {

// The atomic operations have no count.
void mark_transfer(Call& call, const CallSpec& spec, Param count, Param type) {
  const Communicator* const window = call.communicator();
  if (window == nullptr) return;
  const int target = window->peers().world_rank_of(call.integer(Param::kDestination));
  if (target == Group::kOutsider) return;
  const int64_t items = call.has(count) ? call.count(count) : 1;
  call.mark(spec, "", library.bytes_of(items, call.handle(type)), target);
}

}  // namespace

void behaviours::put(Call& call) {
  mark_transfer(call, kPut, Param::kSendCount, Param::kSendType);
  call.run();
}

void behaviours::get(Call& call) {
  mark_transfer(call, kGet, Param::kReceiveCount, Param::kReceiveType);
  call.run();
}

void behaviours::put_and_get(Call& call) {
  if (call.handle(Param::kOperator) != library.no_op) {
    mark_transfer(call, kPut, Param::kSendCount, Param::kSendType);
  }
  get(call);
}

}  // namespace furrow::mpi
