// Where one MPI process stands at the end of its trace, and what it has sent, received and joined.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/whereabouts.h"

namespace furrow::analysis::deadlock {

// The messages to or from one peer, with one tag on one communicator.
struct Channel {
  int64_t peer = 0;
  int64_t tag = 0;
  uint64_t communicator = 0;

  auto operator<=>(const Channel&) const = default;
};

struct Flow {
  uint64_t seen = 0;   // marks
  uint64_t next = 0;   // the highest sequence, plus 1
  uint64_t bytes = 0;  // of that message
};

struct PastCollective {
  uint64_t sequence = 0;
  std::string call;
};

struct Membership {
  uint64_t size = 0;    // 0 if its making is not in the trace
  uint64_t joined = 0;  // how many of its collectives the rank has begun
  std::vector<PastCollective> latest;
};

// A thread that has called MPI.
struct Caller {
  const trace::Thread* thread = nullptr;
  std::string call;    // that it is in, or ""
  std::string within;  // the innermost of the program's own ranges
  std::string last_call;
  uint64_t for_ns = 0;   // in the call, or since the last one
  uint64_t poll_ns = 0;  // for how long it has made only calls that came back with nothing
  Stall stall;
};

struct Standing {
  [[nodiscard]] const trace::Process& process() const { return *callers.front().thread->process; }

  std::vector<Caller> callers;  // empty if it is no MPI process
  std::map<Channel, Flow> sent;
  std::map<Channel, Flow> received;
  std::map<uint64_t, Pending> requests;  // that are open, by their numbers
  std::map<uint64_t, Membership> communicators;
  bool is_threaded = true;  // it may have MPI_THREAD_MULTIPLE
  bool is_finalizing = false;
};

Standing standing_of(const trace::Trace& trace, const trace::Process& process);

template <typename Visit>
void fields(Channel& of, Visit& visit) {
  visit(of.peer, of.tag, of.communicator);
}

template <typename Visit>
void fields(Flow& of, Visit& visit) {
  visit(of.seen, of.next, of.bytes);
}

template <typename Visit>
void fields(PastCollective& of, Visit& visit) {
  visit(of.sequence, of.call);
}

template <typename Visit>
void fields(Membership& of, Visit& visit) {
  visit(of.size, of.joined, of.latest);
}

template <typename Visit>
void fields(Caller& of, Visit& visit) {
  visit(of.thread, of.call, of.within, of.last_call, of.for_ns, of.poll_ns, of.stall.site,
        of.stall.count, of.stall.pending);
}

template <typename Visit>
void fields(Standing& of, Visit& visit) {
  visit(of.callers, of.sent, of.received, of.requests, of.communicators, of.is_threaded,
        of.is_finalizing);
}

}  // namespace furrow::analysis::deadlock

namespace furrow::analysis {

template <typename Visit>
void fields(Pending& of, Visit& visit) {
  visit(of.kind, of.peer, of.tag, of.communicator, of.sequence, of.bytes);
}

}  // namespace furrow::analysis
