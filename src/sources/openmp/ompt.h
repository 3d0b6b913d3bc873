// The part of the OpenMP 5.2 tool interface that Furrow uses, so that a build needs no runtime.
// The kinds of each operation are numbered in model/operations.h.
#pragma once

#include <cstdint>

namespace furrow::ompt {

// The tool's own word for a thread, region or task.
union Data {
  uint64_t value;
  void* pointer;
};

struct Dependence {
  Data variable;
  int type;
};

using Function = void (*)();
using Lookup = Function (*)(const char* name);
using SetCallback = int (*)(int event, Function callback);

struct Tool {
  int (*initialize)(Lookup lookup, int initial_device, Data* tool_data);
  void (*finalize)(Data* tool_data);
  Data tool_data;
};

using StartTool = Tool* (*)(unsigned version, const char* runtime);

enum Event : uint8_t {
  kThreadBegin = 1,
  kThreadEnd = 2,
  kParallelBegin = 3,
  kParallelEnd = 4,
  kTaskCreate = 5,
  kTaskSchedule = 6,
  kImplicitTask = 7,
  kSyncRegionWait = 16,
  kMutexReleased = 17,
  kDependences = 18,
  kTaskDependence = 19,
  kWork = 20,
  kMasked = 21,
  kSyncRegion = 23,
  kLockInit = 24,
  kLockDestroy = 25,
  kMutexAcquire = 26,
  kMutexAcquired = 27,
  kNestLock = 28,
  kFlush = 29,
  kCancel = 30,
  kReduction = 31,
  kError = 37,
};

// An endpoint is a set of these.
inline constexpr int kScopeBegin = 1;
inline constexpr int kScopeEnd = 2;

inline constexpr int kThreadWorker = 2;

inline constexpr int kTaskInitial = 0x1;
inline constexpr int kTaskTaskwait = 0x10;

inline constexpr int kStatusYield = 2;
inline constexpr int kStatusEarlyFulfill = 5;
inline constexpr int kStatusLateFulfill = 6;
inline constexpr int kStatusSwitch = 7;
inline constexpr int kStatusTaskwaitComplete = 8;

inline constexpr int kSyncTaskwait = 5;
inline constexpr int kSyncTaskgroup = 6;

inline constexpr int kWorkDistribute = 6;
inline constexpr int kWorkTaskloop = 7;
inline constexpr int kWorkScope = 8;

}  // namespace furrow::ompt
