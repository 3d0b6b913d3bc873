// The calls that one MPI process is in where its trace ends, and what it has sent, received and
// joined.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/thread_status.h"

namespace furrow::analysis::deadlock {

// The messages to or from one peer, with one tag on one communicator.
struct Channel {
  int64_t peer = 0;
  int64_t tag = 0;
  uint64_t communicator = 0;

  auto operator<=>(const Channel&) const = default;
};

struct Flow {
  uint64_t seen = 0;  // how many messages are in the trace

  uint64_t next = 0;   // the highest sequence, plus 1
  uint64_t bytes = 0;  // of that message
};

struct PastCollective {
  uint64_t sequence = 0;
  std::string call;
};

struct CommunicatorState {
  uint64_t size = 0;    // 0 if its creation is not in the trace
  uint64_t joined = 0;  // how many of its collectives the rank has begun
  std::vector<PastCollective> latest;
  uint64_t joined_at_ns = 0;  // the last of those, if it did not block
};

// A thread that has called MPI.
struct Caller {
  const trace::Thread* thread = nullptr;
  std::string call;    // that it is in, or ""
  Detail detail{};     // of that call
  std::string within;  // the innermost of the program's own ranges
  std::string last_call;
  uint64_t for_ns = 0;   // in the call, or since the last one
  uint64_t poll_ns = 0;  // for how long it has made only calls that came back with nothing
  Stall stall;
  uint64_t quiet_ns = 0;  // since its last event
  // When its call failed, as a process group's does once a rank is gone or time is up. If that
  // happened, and no later call succeeded, it counts as still in that call.
  uint64_t failed_at_ns = 0;

  [[nodiscard]] uint64_t end_ns() const {
    return failed_at_ns != 0 ? failed_at_ns : thread->process->end_ns;
  }
};

struct RankState {
  [[nodiscard]] const trace::Process& process() const { return *callers.front().thread->process; }

  std::vector<Caller> callers;  // empty if it is no MPI process
  std::map<Channel, Flow> sent;
  std::map<Channel, Flow> received;
  std::map<uint64_t, Pending> requests;  // that are open, by their numbers
  std::map<uint64_t, CommunicatorState> communicators;
  bool is_threaded = true;  // it may have MPI_THREAD_MULTIPLE
  bool is_finalizing = false;
  bool uses_mpi = false;     // and not only process groups
  trace::Outcome outcome{};  // unknown unless it had a supervisor of its own
};

RankState read_rank_state(const trace::Trace& trace, const trace::Process& process);

}  // namespace furrow::analysis::deadlock
