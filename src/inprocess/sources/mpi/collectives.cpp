#include "inprocess/sources/mpi/collectives.h"

#include "common/model/mpi.h"
#include "inprocess/sources/mpi/behaviours.h"
#include "inprocess/sources/mpi/requests.h"

namespace furrow::mpi {
namespace {

// The send or receive buffer of a collective, with a block for each rank.
struct Buffer {
  [[nodiscard]] bool is_in_place(const Call& call) const {
    return call.word(address) == library.abi.in_place;
  }

  [[nodiscard]] uint64_t block(const Call& call, int rank = 0) const {
    const auto at = static_cast<size_t>(rank);
    return library.bytes_of(count_at(call, at),
                            call.has(types) ? call.handle_at(types, at) : call.handle(type));
  }

  [[nodiscard]] uint64_t blocks(const Call& call, int ranks) const {
    if (call.has(types)) {
      uint64_t bytes = 0;
      for (int rank = 0; rank < ranks; ++rank) bytes += block(call, rank);
      return bytes;
    }
    int64_t items = call.count(count) * ranks;
    if (call.has(counts)) {
      for (size_t at = 0; at < static_cast<size_t>(ranks); ++at) items += count_at(call, at);
    }
    return library.bytes_of(items, call.handle(type));
  }

  [[nodiscard]] int64_t count_at(const Call& call, size_t at) const {
    if (!call.has(counts)) return call.count(count);
    return call.function().is_large ? call.pointer<int64_t>(counts)[at]
                                    : call.pointer<int>(counts)[at];
  }

  Param address, count, counts, type, types;
};

constexpr Buffer kOut = {Param::kSendBuffer, Param::kSendCount, Param::kSendCounts,
                         Param::kSendType, Param::kSendTypes};
constexpr Buffer kIn = {Param::kReceiveBuffer, Param::kReceiveCount, Param::kReceiveCounts,
                        Param::kReceiveType, Param::kReceiveTypes};

bool is_root(const Call& call, const Communicator& communicator) {
  return call.integer(Param::kRoot) ==
         (communicator.is_inter() ? library.abi.root : communicator.rank);
}

// Between two groups, the root's own takes no part.
bool has_root_as_peer(const Call& call) { return call.integer(Param::kRoot) >= 0; }

int64_t world_root(const Call& call, const Communicator& communicator) {
  if (!call.has(Param::kRoot)) return kNoRoot;
  static_assert(Group::kOutsider == kNoRoot);
  return is_root(call, communicator)
             ? communicators::world->rank
             : communicator.peers().world_rank_of(call.integer(Param::kRoot));
}

// The blocks of a buffer that neighbours fill or get.
uint64_t neighbor_blocks(const Call& call, const Communicator& communicator, const Buffer& buffer) {
  const Handle handle = call.subject();
  int topology = 0;
  int sources = 0;
  int destinations = 0;
  library.Topo_test(handle, &topology);
  if (topology == library.abi.cart) {
    int dimensions = 0;
    uint64_t bytes = 0;
    library.Cartdim_get(handle, &dimensions);
    for (int dimension = 0; dimension < dimensions; ++dimension) {
      int below = 0;
      int above = 0;
      library.Cart_shift(handle, dimension, 1, &below, &above);
      if (below >= 0) bytes += buffer.block(call, 2 * dimension);
      if (above >= 0) bytes += buffer.block(call, 2 * dimension + 1);
    }
    return bytes;
  }
  if (topology == library.abi.graph) {
    library.Graph_neighbors_count(handle, communicator.rank, &sources);
    destinations = sources;
  } else {
    int is_weighted = 0;
    library.Dist_graph_neighbors_count(handle, &sources, &destinations, &is_weighted);
  }
  return buffer.blocks(call, &buffer == &kIn ? sources : destinations);
}

// The arguments are read only once the library has found them sound.
template <typename Measure>
void run_collective(Call& call, Measure measure) {
  await_collective(call);
  const bool has_succeeded = call.run();
  Communicator* const communicator = call.communicator();
  if (communicator == nullptr || library.is_refusal(call.result())) return;
  note_collective(call, *communicator, has_succeeded ? measure(*communicator) : Volume{});
}

}  // namespace

void await_collective(Call& call) {
  const Communicator* const communicator = call.communicator();
  if (communicator == nullptr) return;
  call.await(PendingKind::kCollective, communicator->number,
             static_cast<int>(world_root(call, *communicator)), 0, communicator->collectives);
}

uint64_t note_collective(Call& call, Communicator& communicator, Volume volume) {
  const uint64_t sequence = communicator.collectives++;
  Collective collective = {&call.function(),    volume.sent,
                           volume.received,     world_root(call, communicator),
                           communicator.number, sequence};
  const bool has_request = call.form() != Form::kBlocking && call.result() == kSuccess;
  const Handle handle = has_request ? call.handle_at(Param::kRequests) : 0;
  if (!has_request || library.is_shared(handle)) {
    collective.mark(call, communicator);
    return sequence;
  }

  const bool is_persistent = call.form() == Form::kPersistent;
  if (is_persistent) {
    // Ranks may start these in different orders, so each counts as a communicator.
    collective.mark(call, communicator);
    collective.number = derive_number(communicator.number, sequence);
    collective.sequence = 0;
    call.announce(communicator, collective.number);
  } else {
    call.mark(kJoin, "", collective.number, sequence);
  }
  const Guard guard;
  Request* const request =
      requests::add(Request::Kind::kCollective, handle, &communicator, is_persistent);
  if (request != nullptr) request->collective = collective;
  return sequence;
}

void behaviours::collective(Call& call) {
  run_collective(call, [](const Communicator&) { return Volume{}; });
}

void behaviours::broadcast(Call& call) {
  run_collective(call, [&](const Communicator& communicator) {
    if (is_root(call, communicator)) return Volume{kOut.block(call), 0};
    return Volume{0, has_root_as_peer(call) ? kIn.block(call) : 0};
  });
}

void behaviours::reduce(Call& call) {
  run_collective(call, [&](const Communicator& communicator) {
    return Volume{has_root_as_peer(call) ? kOut.block(call) : 0,
                  is_root(call, communicator) ? kIn.block(call) : 0};
  });
}

void behaviours::all_reduce(Call& call) {
  run_collective(call, [&](const Communicator&) {
    const uint64_t bytes = kOut.block(call);
    return Volume{bytes, bytes};
  });
}

void behaviours::exclusive_scan(Call& call) {
  run_collective(call, [&](const Communicator& communicator) {
    const uint64_t bytes = kOut.block(call);
    return Volume{bytes, communicator.rank != 0 ? bytes : 0};
  });
}

void behaviours::reduce_scatter(Call& call) {
  run_collective(call, [&](const Communicator& communicator) {
    return Volume{kIn.blocks(call, communicator.local.size()), kIn.block(call, communicator.rank)};
  });
}

void behaviours::gather(Call& call) {
  run_collective(call, [&](const Communicator& communicator) {
    Volume volume;
    if (has_root_as_peer(call)) {
      volume.sent = kOut.is_in_place(call) ? kIn.block(call, communicator.rank) : kOut.block(call);
    }
    if (is_root(call, communicator))
      volume.received = kIn.blocks(call, communicator.peers().size());
    return volume;
  });
}

void behaviours::scatter(Call& call) {
  run_collective(call, [&](const Communicator& communicator) {
    Volume volume;
    if (is_root(call, communicator)) volume.sent = kOut.blocks(call, communicator.peers().size());
    if (has_root_as_peer(call)) {
      volume.received =
          kIn.is_in_place(call) ? kOut.block(call, communicator.rank) : kIn.block(call);
    }
    return volume;
  });
}

void behaviours::all_gather(Call& call) {
  run_collective(call, [&](const Communicator& communicator) {
    return Volume{kOut.is_in_place(call) ? kIn.block(call, communicator.rank) : kOut.block(call),
                  kIn.blocks(call, communicator.peers().size())};
  });
}

void behaviours::all_to_all(Call& call) {
  run_collective(call, [&](const Communicator& communicator) {
    const int ranks = communicator.peers().size();
    const uint64_t received = kIn.blocks(call, ranks);
    return Volume{kOut.is_in_place(call) ? received : kOut.blocks(call, ranks), received};
  });
}

void behaviours::neighbor_all_gather(Call& call) {
  run_collective(call, [&](const Communicator& communicator) {
    return Volume{kOut.block(call), neighbor_blocks(call, communicator, kIn)};
  });
}

void behaviours::neighbor_all_to_all(Call& call) {
  run_collective(call, [&](const Communicator& communicator) {
    return Volume{neighbor_blocks(call, communicator, kOut),
                  neighbor_blocks(call, communicator, kIn)};
  });
}

}  // namespace furrow::mpi
