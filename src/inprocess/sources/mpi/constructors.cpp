// The calls that make and free communicators, windows and files. The number of each is derived from
// what all of its ranks know already.
#include "common/model/mpi.h"
#include "inprocess/recorder/thread.h"
#include "inprocess/sources/mpi/behaviours.h"
#include "inprocess/sources/mpi/collectives.h"

namespace furrow::mpi {
namespace {

void adopt(Call& call, Handle handle, Communicator& made, uint64_t number) {
  made.number = number;
  communicators::add(handle, made);
  call.announce(made, number);
}

// Zero on ranks that are left out of it.
Handle new_handle(const Call& call) {
  if (call.has(Param::kNewFile)) return *call.pointer<Word>(Param::kNewFile);
  const Handle handle = call.handle_at(Param::kNewCommunicator);
  return handle != library.comm_null ? handle : 0;
}

// Runs a constructor that is a collective of its parent. Empty unless this rank gets something.
std::optional<uint64_t> run_for_number(Call& call) {
  await_collective(call);
  const bool has_succeeded = call.run();
  Communicator* const parent = call.communicator();
  if (parent == nullptr || library.is_refusal(call.result())) return std::nullopt;
  const uint64_t sequence = note_collective(call, *parent);
  if (!has_succeeded || new_handle(call) == 0) return std::nullopt;
  return derive_number(parent->number, sequence);
}

void forget_subject(const Call& call, Handle handle) {
  if (call.result() == kSuccess && call.communicator() != nullptr) {
    communicators::remove(handle, *call.communicator());
  }
}

// After the thread has recorded something, and so has a ring.
void tell_rank(const Communicator& world) {
  ring::Header* const header = recorder::this_thread->ring.header();
  if (header == nullptr) return;
  const Rank rank{static_cast<uint32_t>(world.rank), static_cast<uint32_t>(world.size())};
  if (!header->owner.rank.is_known()) {
    std::atomic_ref(header->owner.rank).store(rank, std::memory_order_relaxed);
  } else if (header->owner.rank.number != rank.number) {
    report_gap("the right peers of messages, since the launcher's ranks are not MPI's");
  }
}

}  // namespace

void behaviours::initialize(Call& call) {
  if (!call.run()) return;
  library.start();
  Communicator* const world = communicators::make(library.world);
  if (world == nullptr) return;
  communicators::world = world;
  adopt(call, library.world, *world, kWorld);
  tell_rank(*world);
  if (Communicator* const self = communicators::make(library.self)) {
    adopt(call, library.self, *self, derive_number(kUnknownCommunicator, signed_arg(world->rank)));
  }
}

void behaviours::finalize(Call& call) {
  if (!call.run() || communicators::world == nullptr) return;
  note_collective(call, *communicators::world);
  communicators::world = nullptr;
}

// It asks only about the parent, since a copy that MPI_Comm_idup makes is not ready yet.
void behaviours::duplicate(Call& call) {
  const std::optional number = run_for_number(call);
  if (Communicator* const made = number ? communicators::make(call.subject()) : nullptr) {
    adopt(call, new_handle(call), *made, *number);
  }
}

// The parts have no rank in common, so their leaders tell them apart.
void behaviours::split(Call& call) {
  const std::optional number = run_for_number(call);
  if (Communicator* const made = number ? communicators::make(new_handle(call)) : nullptr) {
    const int leader = made->local.world_rank_of(0);
    const int first = made->is_inter() ? std::min(leader, made->remote.world_rank_of(0)) : leader;
    adopt(call, new_handle(call), *made, derive_number(*number, signed_arg(first)));
  }
}

// No parent has all of its ranks, so its number comes from those ranks, and from how many
// communicators they have made before.
void behaviours::create_from_groups(Call& call) {
  if (!call.run() || communicators::world == nullptr || new_handle(call) == 0) return;
  Communicator* const made = communicators::make(new_handle(call));
  if (made == nullptr) return;
  uint64_t key = derive_number(made->local.fingerprint() + made->remote.fingerprint(),
                               signed_arg(call.integer(Param::kGroupTag)));
  if (call.has(Param::kGroupTag) && call.communicator() != nullptr) {
    key = derive_number(key, call.communicator()->number);
  }
  adopt(call, new_handle(call), *made, derive_number(key, communicators::count_occurrence(key)));
}

void behaviours::free_communicator(Call& call) {
  const Handle handle = call.subject();
  call.run();
  forget_subject(call, handle);
}

void behaviours::free_collectively(Call& call) {
  const Handle handle = call.subject();
  collective(call);
  forget_subject(call, handle);
}

}  // namespace furrow::mpi
