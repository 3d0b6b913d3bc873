// Where a thread's current MPI call was made, and what it waits for. Nearly all calls return soon,
// so this is no record: each call overwrites it, in the rest of the ring's header page. The
// collector reads it once the thread has long been quiet, or is gone.
#pragma once

#include "common/ring/layout.h"

namespace furrow::ring {

struct CurrentCall {
  // As in mpi::kPending.
  struct Pending {
    uint64_t communicator;
    uint64_t sequence;
    int32_t peer;
    int32_t tag;
    uint32_t bytes;  // at most its largest value
    uint32_t kind;
  };

  static constexpr size_t kRoom = (kHeaderBytes - sizeof(Header)) / sizeof(Pending) - 1;

  static CurrentCall& in(Header& header) { return *reinterpret_cast<CurrentCall*>(&header + 1); }

  static constexpr Word state_of(uint32_t site_slot, uint32_t count) {
    return Word{count} << 32 | (site_slot + 1);
  }
  static constexpr uint32_t site_slot_in(Word state) { return static_cast<uint32_t>(state) - 1; }
  static constexpr uint32_t count_in(Word state) { return static_cast<uint32_t>(state >> 32); }

  // 0 unless the thread is inside the library. The count may be larger than the room.
  std::atomic<Word> state;
  std::array<Pending, kRoom> pending;
};

static_assert(sizeof(Header) + sizeof(CurrentCall) <= kHeaderBytes && CurrentCall::kRoom >= 16);

// A mark of this operation whose subject is a site only gives that site a slot.
inline constexpr Operation kCallSite = operation("described_mark");

}  // namespace furrow::ring
