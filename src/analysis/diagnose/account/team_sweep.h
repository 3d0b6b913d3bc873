// Finds who waits for whom inside teams of threads.
//
// Each thread's events become transitions between activities. The sweep merges those of a process
// in order of time, and counts each team's busy and idle threads. While some are idle, their
// waiting is split evenly among the busy ones as "blame". A team keeps that as one running sum,
// so a thread's blame is the growth of the sum while it was busy, at the same cost for any size of
// team. When the thread next waits, its blame goes first to any lock that held it up, then to its
// own late waking, and the rest is load imbalance. Time that is neither work nor such waiting is
// the runtime's overhead. Samples then say what the late thread did, and how much of the imbalance
// comes from its having been held up.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "analysis/diagnose/account/accounts.h"
#include "analysis/diagnose/samples/share_samples.h"

namespace furrow::analysis {

enum class Activity : uint8_t {
  kOutside,  // of any team
  kRuntime,
  kWorking,
  kAlone,
  kAtBarrier,
  kAwaitingTasks,
  kAtLock,
  kWaitingInCall,  // of MPI, or of a library whose table says that it waits
};

struct Transition {
  enum class Type : uint8_t {
    kActivity,
    kFork,    // it starts a team, which is meant to have `size` threads
    kEnter,   // as number `member` of `size`
    kPassed,  // the barrier that it was at
    kTaskDone,
    kSuspend,  // it leaves its team of one, to resume it later
  };

  uint64_t ns;
  const RangeName* name;  // what the thread is in from now on; for kFork, the region
  uint64_t value = 0;     // the team's id, or the task's duration
  uint16_t member = 0;
  uint16_t size = 0;
  Activity activity;
  Type type = Type::kActivity;
};

class TeamSweep {
  struct Team;

 public:
  // One thread's transitions, in order of time.
  class Timeline {
   public:
    explicit Timeline(const trace::Thread& thread) : thread_(&thread) {}

   private:
    friend class TeamSweep;
    const trace::Thread* thread_;
    std::vector<Transition> transitions_;
    size_t next_ = 0;

    Team* team_ = nullptr;
    uint16_t member_ = 0;
    Activity activity_ = Activity::kOutside;
    const RangeName* name_ = nullptr;
    uint64_t since_ns_ = 0;
    uint64_t generation_ = 0;  // its team's, when it came to a barrier
    double blame_before_ = 0;  // its team's, when it became busy

    // Since it last waited for the others.
    double blame_ = 0;
    double largest_blame_ = 0;
    const RangeName* late_in_ = nullptr;
    uint64_t began_ns_ = 0;
    uint64_t woke_late_ns_ = 0;
    uint64_t at_locks_ns_ = 0;
    Contention* lock_ = nullptr;

    Instants* instants_ = nullptr;  // once it has been in a team
    uint64_t profiled_ns_ = 0;      // up to here
  };

  TeamSweep(Accounts& accounts, trace::Window window, ShareSamples& samples)
      : accounts_(accounts), window_(window), samples_(samples) {}

  // The caller fills in the rest. Copying a transition that was just put together would stall the
  // CPU.
  Transition& add(Timeline& timeline, uint64_t ns, Activity activity, const RangeName* name) {
    if (timeline.transitions_.empty()) waiting_.push_back(&timeline);
    Transition& transition = timeline.transitions_.emplace_back();
    transition.ns = ns;
    transition.activity = activity;
    transition.name = name;
    return transition;
  }

  // Applies the transitions before this time, which must all have been added.
  void advance_to(uint64_t ns);
  // Applies the rest, and closes the teams that still run at the window's end.
  void finish();

 private:
  struct Team {
    uint64_t id = 0;
    std::vector<Timeline*> members;
    uint32_t size = 0;
    const Timeline* primary = nullptr;
    const RangeName* name = nullptr;
    RegionAccount* region = nullptr;  // null unless its primary thread is in it
    ThreadAccount* primary_account = nullptr;
    uint64_t start_ns = 0;
    uint64_t now_ns = 0;
    uint64_t released_ns = 0;  // from its start, or from its last barrier
    uint64_t generation = 0;   // how many barriers it has passed
    uint32_t busy = 0;         // working, or waiting for a lock or another rank
    uint32_t idle = 0;         // waiting for the busy ones
    uint32_t at_barrier = 0;
    double blame = 0;  // of a thread that had been busy all along
    bool has_begun = false;
    uint64_t attributed_ns = 0;  // all but the overhead, summed over threads
  };

  void apply(Timeline& timeline, const Transition& transition);
  void enter(Timeline& timeline, const Transition& transition, uint64_t now);
  void pass_time(Team& team, uint64_t now);
  void end_activity(Timeline& timeline, uint64_t now);
  void begin_activity(Timeline& timeline, const Transition& transition, uint64_t now);
  void pass_barrier(Timeline& timeline, uint64_t now);
  void add_lateness(Timeline& timeline, const RangeName* barrier, uint64_t now);
  static void add_samples(Timeline& timeline, const RangeName* barrier, trace::Window time);
  void close(Team& team, uint64_t now);
  void leave(Timeline& timeline, uint64_t now);

  Accounts& accounts_;
  trace::Window window_;
  ShareSamples& samples_;
  std::vector<Timeline*> waiting_;  // those with transitions
  std::deque<Team> teams_;
  std::vector<Team*> running_;
  std::vector<Team*> spare_;
};

}  // namespace furrow::analysis
