// What the OpenMP source keeps for each thread.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "common/model/event.h"
#include "common/support/id_block.h"

namespace furrow::openmp {

// A parallel region, as its primary thread shows it to the rest of the team.
struct Team {
  std::atomic<uint64_t> id;
  std::atomic<Ticks> ended;  // 0 while it runs
  const void* site;
  bool is_hidden;
};

enum class Construct : uint8_t {
  kParallel,
  kImplicitTask,
  kTask,
  kWorkshare,
  kOtherWork,
  kMasked,
  kReduction,
  kSync,
  kSyncWait,
  kDependenceWait,
  kSinkWait,
  kMutexWait,
  kMutexHeld,
  kTarget,
  kDeviceWork,
};

// An open range.
struct Frame {
  Construct construct;
  const void* site = nullptr;
  uint64_t id = 0;                // of the region or the task
  Team* team = nullptr;           // for a region that has one, and for its workers' implicit tasks
  const void* resumes = nullptr;  // the task that this one interrupted
  bool is_hidden = false;         // it is the runtime's own, and has no range
};

struct HeldLock {
  uint64_t wait_id;
  uint64_t span_id;
};

struct ThreadState {
  uint32_t depth;
  uint32_t excess_depth;  // constructs open beyond `frames`
  uint32_t locks_held;
  uint32_t next_team;
  IdBlock<> ids;
  std::array<Team, 1024> teams;  // the latest ones, since a worker may ask long after
  std::array<HeldLock, 4096> locks;
  std::array<Frame, 1 << 16> frames;

  void reset() { depth = excess_depth = locks_held = 0; }
};

}  // namespace furrow::openmp
