// OpenMP's teams and locks.
//
// OTF2 has a team's threads as a communicator, and all of them begin it each time that it runs. So
// the communicator and a count of those times name one run of a parallel region.
#pragma once

#include "import/otf2/cursor.h"
#include "import/otf2/regions.h"

namespace furrow::import::otf2 {

class Teams {
 public:
  Teams(Cursor& at, Regions& regions) : at_(at), regions_(regions) {}

  // False if it is none of OpenMP's.
  bool take(const Record& event);
  // For a region of OpenMP's that is about to be opened.
  void enter(Visit& visit);
  void end_location();

 private:
  // A fork, or a thread's part in a team.
  struct Open {
    Time start;
    Nesting nesting;
    std::array<uint64_t, 3> args;  // the first is the team's id
    const Region* region = nullptr;
  };

  struct Membership {
    uint64_t number;
    uint64_t size;
    uint64_t runs = 0;
  };

  struct Hold {
    Time start;
    const Region* region;
  };

  void begin_team(uint64_t comm);
  void end_team(Time end);
  void join(Time end);
  void acquire(uint64_t lock);
  void release(uint64_t lock, const Hold& hold, Time end);

  Cursor& at_;
  Regions& regions_;
  // These are of one location.
  std::vector<Open> forks_;
  std::vector<Open> teams_;
  std::map<uint64_t, Membership> memberships_;  // by communicator
  std::multimap<uint64_t, Hold> holds_;         // by lock
};

}  // namespace furrow::import::otf2
