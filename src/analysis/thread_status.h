// The ranges that each thread has open where the trace ends.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "common/model/mpi_requests.h"
#include "trace/format/label.h"
#include "trace/read/trace.h"

namespace furrow::analysis {

struct OpenRange {
  trace::Label label;
  std::vector<uint64_t> args;
  uint64_t open_ns = 0;  // for how long
};

// A send, receive or collective that a stalled call waits for. See mpi::kPending.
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
  [[nodiscard]] std::string site() const { return place.text(); }  // "" if it is not known

  trace::Place place;
  uint64_t count = 0;  // of what it waits for, which may be more than is listed
  std::vector<Pending> pending;
};

struct ThreadStatus {
  // Of the program's own ranges. Empty if none is open.
  [[nodiscard]] std::string innermost_annotation() const;

  const trace::Thread* thread = nullptr;
  std::vector<OpenRange> ranges{};  // outermost first
  uint64_t quiet_ns = 0;            // since its last event
  Stall stall{};                    // of the innermost range
};

// The thread must have events. With no `faults`, its damage is left to another reading to report.
ThreadStatus status_of(const trace::Trace& trace, const trace::Thread& thread, uint64_t from_ns,
                       trace::Faults* faults = nullptr);

// Of the processes that have not ended or, if all have, of those that left ranges open. A thread
// with none open is listed only if it is a main thread, since another may have ended.
std::vector<ThreadStatus> thread_statuses(trace::Trace& trace);

// Groups threads with the same open ranges. The smallest come first: in a hang, the rest wait for
// them.
std::vector<std::vector<const ThreadStatus*>> group_by_stack(const std::vector<ThreadStatus>& all);

}  // namespace furrow::analysis
