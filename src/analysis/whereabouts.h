// What each thread is inside at the end of what has been written.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "model/mpi_requests.h"
#include "trace/label.h"
#include "trace/trace.h"

namespace furrow::analysis {

struct OpenRange {
  trace::Label label;
  std::vector<uint64_t> args;
  uint64_t open_ns = 0;  // for how long
};

// See mpi::kPending.
struct Pending {
  [[nodiscard]] auto name() const { return std::tuple(kind, peer, tag, communicator, sequence); }

  mpi::PendingKind kind{};
  int64_t peer = 0;
  int64_t tag = 0;
  uint64_t communicator = 0;
  uint64_t sequence = 0;
  uint64_t bytes = 0;
};

// What is known of an MPI call that has lasted long. See mpi::kStalled.
struct Stall {
  std::string site;
  uint64_t count = 0;  // of what it waits for, which may be more than is listed
  std::vector<Pending> pending;
};

struct Whereabouts {
  // Of the program's own ranges. Empty if none is open.
  [[nodiscard]] std::string innermost_annotation() const;

  const trace::Thread* thread = nullptr;
  std::vector<OpenRange> ranges{};  // outermost first
  uint64_t quiet_ns = 0;            // since its last event
  Stall stall{};                    // of the innermost range
};

// The thread must have events.
Whereabouts whereabouts_of(const trace::Trace& trace, const trace::Thread& thread, uint64_t from_ns,
                           trace::Faults& faults);

// Of the processes that have not ended or, if all have, of those that left ranges open. A thread
// with none open is listed only if it is a main thread, since another may have ended.
std::vector<Whereabouts> find_whereabouts(trace::Trace& trace);

// Threads that are inside the same names, the rarest first: in a hang, those are waited for.
std::vector<std::vector<const Whereabouts*>> group_by_place(const std::vector<Whereabouts>& all);

}  // namespace furrow::analysis
