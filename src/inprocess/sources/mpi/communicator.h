#pragma once

#include <cstdint>

#include "inprocess/sources/mpi/abi.h"
#include "inprocess/sources/mpi/library.h"
#include "inprocess/support/hash_map.h"

namespace furrow::mpi {

struct Receive;

// The same on every rank that gives it the same two values. It fits a double, as JSON needs.
uint64_t derive_number(uint64_t from, uint64_t with);

// Processes, and their ranks in MPI_COMM_WORLD.
class Group {
 public:
  static constexpr int kOutsider = -1;

  static Group of(Handle communicator, bool is_remote = false);
  void release();

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool has(int rank) const { return rank >= 0 && rank < size_; }
  [[nodiscard]] uint64_t fingerprint() const;

  // One at a time, since Open MPI takes quadratic time for all. Not under a Guard.
  [[nodiscard]] int world_rank_of(int rank) const {
    if (!has(rank) || world_ranks_ == nullptr) return kOutsider;
    const int known = __atomic_load_n(&world_ranks_[rank], __ATOMIC_RELAXED);
    return known != 0 ? known - 1 : translate(rank);
  }

 private:
  [[nodiscard]] int translate(int rank) const;

  Handle handle_ = 0;
  int size_ = 0;
  int* world_ranks_ = nullptr;  // each plus 1, or 0 until it is needed
};

// Also stands for a window or a file, which are much like copies of their communicator.
struct Communicator {
  // The messages to and from one peer with one tag.
  struct Channel {
    uint32_t sent;
    uint32_t received;
  };

  [[nodiscard]] bool is_inter() const { return remote.size() != 0; }
  // The group that a call's ranks refer to.
  [[nodiscard]] const Group& peers() const { return is_inter() ? remote : local; }
  [[nodiscard]] int size() const { return local.size() + remote.size(); }

  Channel& channel(int peer, int tag) {
    return channels[static_cast<uint64_t>(peer + 1) << 32 | static_cast<uint32_t>(tag)];
  }

  uint64_t number;
  int rank;   // in `local`
  int place;  // among all: of two groups, that with the lower leader comes first
  Group local;
  Group remote;
  uint64_t collectives;

  // The rest needs a Guard.
  uint32_t users;  // its handle, calls and requests
  HashMap<Channel> channels;
  Receive* first_unnumbered;
  Receive* last_unnumbered;
  uint64_t postings;
  uint32_t overdue;  // receives that are over, and still have no number
  Communicator* next_unused;
};

namespace communicators {

// Null until MPI is initialised, and after its end. It needs no `hold`.
inline constinit Communicator* world = nullptr;

// One with the ranks of `like`, and no number or handle yet. Null on failure.
Communicator* make(Handle like);
void add(Handle handle, Communicator& communicator);
void remove(Handle handle, Communicator& communicator);
// How often this was asked before with the same key.
uint32_t count_occurrence(uint64_t key);

// These need a Guard.
Communicator* find(Handle handle);
inline void hold(Communicator& communicator) { ++communicator.users; }
void release(Communicator& communicator);

}  // namespace communicators
}  // namespace furrow::mpi
