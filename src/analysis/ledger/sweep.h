// Walks the threads of one process together through time, and books each instant in which a member
// of a team does not work to its cause.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "analysis/ledger/ledger.h"

namespace furrow::analysis {

enum class Activity : uint8_t {
  kOutside,  // of any team
  kRuntime,
  kWorking,
  kAlone,
  kAtBarrier,
  kAwaitingTasks,
  kAtLock,
  kInMpi,
};

struct Change {
  enum class Type : uint8_t {
    kActivity,
    kLead,    // it starts a team, which is meant to have `size` threads
    kJoin,    // as number `member` of `size`
    kPassed,  // the barrier that it was at
    kTaskDone,
    kSetAside,  // it leaves its team of one, to take it up again later
  };

  uint64_t ns;
  const Place* place;  // what the thread is in from now on; for kLead, the region
  uint64_t value = 0;  // the team's id, or the task's duration
  uint16_t member = 0;
  uint16_t size = 0;
  Activity activity;
  Type type = Type::kActivity;
};

class Sweep {
  struct Team;

 public:
  // One thread's changes, in order of time.
  class Lane {
   public:
    explicit Lane(const trace::Thread& thread) : thread_(&thread) {}

   private:
    friend class Sweep;
    const trace::Thread* thread_;
    std::vector<Change> changes_;
    size_t next_ = 0;

    Team* team_ = nullptr;
    uint16_t member_ = 0;
    Activity activity_ = Activity::kOutside;
    const Place* place_ = nullptr;
    uint64_t since_ns_ = 0;
    uint64_t generation_ = 0;  // of its team's barriers, when it came to one
    double blame_before_ = 0;

    // Since it last waited for the others.
    double blame_ = 0;
    double largest_blame_ = 0;
    const Place* late_in_ = nullptr;
    uint64_t began_ns_ = 0;
    uint64_t woke_late_ns_ = 0;
    uint64_t at_locks_ns_ = 0;
    Contention* lock_ = nullptr;
  };

  Sweep(Ledger& ledger, trace::Window window) : ledger_(ledger), window_(window) {}

  // The caller fills in the rest. Copying a change that was just put together would stall the CPU.
  Change& add(Lane& lane, uint64_t ns, Activity activity, const Place* place) {
    if (lane.changes_.empty()) waiting_.push_back(&lane);
    Change& change = lane.changes_.emplace_back();
    change.ns = ns;
    change.activity = activity;
    change.place = place;
    return change;
  }

  // Applies the changes before this time, which must all have been added.
  void advance_to(uint64_t ns);
  // Applies the rest, and books the teams that still run up to the window's end.
  void finish();

 private:
  struct Team {
    uint64_t id = 0;
    std::vector<Lane*> members;
    uint32_t size = 0;
    const Lane* leader = nullptr;
    const Place* place = nullptr;
    RegionAccount* region = nullptr;  // null unless its leader is in it
    ThreadAccount* crew = nullptr;
    uint64_t start_ns = 0;
    uint64_t now_ns = 0;
    uint64_t released_ns = 0;  // from its start, or from its last barrier
    uint64_t generation = 0;
    uint32_t busy = 0;  // working, or waiting for a lock or another rank
    uint32_t idle = 0;  // waiting for the busy ones
    uint32_t at_barrier = 0;
    double blame = 0;  // of a thread that had been busy all along
    bool has_begun = false;
    uint64_t booked_ns = 0;  // all but the overhead, summed over threads
  };

  void apply(Lane& lane, const Change& change);
  void enter(Lane& lane, const Change& change, uint64_t now);
  void pass_time(Team& team, uint64_t now);
  void end_activity(Lane& lane, uint64_t now);
  void begin_activity(Lane& lane, const Change& change, uint64_t now);
  void pass_barrier(Lane& lane, uint64_t now);
  void book_lateness(Lane& lane, const Place* barrier, uint64_t now);
  void close(Team& team, uint64_t now);
  void leave(Lane& lane, uint64_t now);

  Ledger& ledger_;
  trace::Window window_;
  std::vector<Lane*> waiting_;  // those with changes
  std::deque<Team> teams_;
  std::vector<Team*> running_;
  std::vector<Team*> spare_;
};

}  // namespace furrow::analysis
