#include "inprocess/sources/mpi/communicator.h"

#include "common/model/mpi.h"

namespace furrow::mpi {
namespace {

constinit HashMap<Communicator*> by_handle;
constinit HashMap<uint32_t> occurrences;
constinit Communicator* unused = nullptr;
constinit Handle world_group = 0;

// Apart from `release`, which runs under a Guard and so cannot free groups.
void free_unused() {
  Communicator* next = nullptr;
  {
    const Guard guard;
    next = std::exchange(unused, nullptr);
  }
  while (Communicator* const communicator = next) {
    next = communicator->next_unused;
    communicator->local.release();
    communicator->remote.release();
    communicator->channels.clear();
    std::free(communicator);
  }
}

}  // namespace

uint64_t derive_number(uint64_t from, uint64_t with) {
  uint64_t bits = from;
  for (const uint64_t next : {uint64_t{1}, with, uint64_t{0}}) {
    bits = (bits + next) * kGoldenRatio;
    bits ^= bits >> 29;
  }
  return std::max(bits >> 12, kUnknownCommunicator + 1);
}

Group Group::of(Handle communicator, bool is_remote) {
  Group group;
  (is_remote ? library.Comm_remote_group : library.Comm_group)(communicator, &group.handle_);
  library.Group_size(group.handle_, &group.size_);
  group.world_ranks_ = allocate_zeros<int>(static_cast<size_t>(group.size_));
  if (communicator == library.world && communicators::world == nullptr) {
    world_group = group.handle_;
  }
  return group;
}

void Group::release() {
  if (size_ != 0) library.Group_free(&handle_);
  std::free(world_ranks_);
}

[[gnu::noinline]] int Group::translate(int rank) const {
  int world_rank = rank;
  if (handle_ != world_group) {
    library.Group_translate_ranks(handle_, 1, &rank, world_group, &world_rank);
  }
  if (world_rank < 0) return kOutsider;
  __atomic_store_n(&world_ranks_[rank], world_rank + 1, __ATOMIC_RELAXED);
  return world_rank;
}

uint64_t Group::fingerprint() const {
  uint64_t bits = 0;
  for (int rank = 0; rank < size_; ++rank) {
    bits = derive_number(bits, static_cast<uint64_t>(world_rank_of(rank)));
  }
  return bits;
}

namespace communicators {

Communicator* make(Handle like) {
  free_unused();
  auto* const made = allocate_zeros<Communicator>(1);
  if (made == nullptr) return nullptr;
  int is_inter = 0;
  library.Comm_test_inter(like, &is_inter);
  library.Comm_rank(like, &made->rank);
  made->place = made->rank;
  made->local = Group::of(like);
  if (is_inter != 0) {
    made->remote = Group::of(like, true);
    if (made->remote.world_rank_of(0) < made->local.world_rank_of(0)) {
      made->place += made->remote.size();
    }
  }
  return made;
}

void add(Handle handle, Communicator& communicator) {
  const Guard guard;
  hold(communicator);
  by_handle[handle] = &communicator;
}

void remove(Handle handle, Communicator& communicator) {
  const Guard guard;
  by_handle.erase(handle, &communicator);
  release(communicator);
}

uint32_t count_occurrence(uint64_t key) {
  const Guard guard;
  return occurrences[key]++;
}

Communicator* find(Handle handle) { return by_handle.find(handle); }

void release(Communicator& communicator) {
  if (--communicator.users == 0) communicator.next_unused = std::exchange(unused, &communicator);
}

}  // namespace communicators
}  // namespace furrow::mpi
