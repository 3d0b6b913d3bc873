// What sampling stores. docs/sampling.md has the method. The enumerations' values are stored: add
// new ones at the end.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "trace/format/format.h"

namespace furrow::trace {

// clang-format off
#define FURROW_THREAD_STATES(X)                                                             \
  X(kRunning,  "running")                                                                   \
  X(kSpinning, "spinning")  /* on its CPU, but only waiting, as inside MPI or OpenMP */     \
  X(kReady,    "ready")     /* it could run, and is kept off the CPU */                     \
  /* The rest are blocked, on: */                                                           \
  X(kOther,    "other")                                                                     \
  X(kFile,     "file")      /* also a page that has to be read */                           \
  X(kPipe,     "pipe")                                                                      \
  X(kSocket,   "socket")                                                                    \
  X(kLock,     "lock")      /* a mutex, a file's lock, Python's own */                      \
  X(kPeers,    "peers")     /* other threads or ranks: a condition, barrier, join or message */ \
  X(kSleep,    "sleep")                                                                     \
  X(kChild,    "child")                                                                     \
  X(kDevice,   "device")    /* a GPU */                                                     \
  X(kTerminal, "terminal")                                                                  \
  X(kStopped,  "stopped")   /* by a signal or a debugger */
// clang-format on

#define FURROW_STATE_ENUMERATOR(enumerator, name) enumerator,
enum class ThreadState : uint8_t { FURROW_THREAD_STATES(FURROW_STATE_ENUMERATOR) };
#undef FURROW_STATE_ENUMERATOR

#define FURROW_STATE_NAME(enumerator, name) std::string_view(name),
inline constexpr std::array kThreadStates = {FURROW_THREAD_STATES(FURROW_STATE_NAME)};
#undef FURROW_STATE_NAME

constexpr size_t index_of(ThreadState state) { return static_cast<size_t>(state); }
constexpr std::string_view name_of(ThreadState state) { return kThreadStates[index_of(state)]; }
constexpr bool is_on_cpu(ThreadState state) { return state <= ThreadState::kSpinning; }
constexpr bool is_blocked(ThreadState state) { return state >= ThreadState::kOther; }

// How the stacks of running threads were taken. By /proc alone, they have only Python's frames.
enum class SamplingWay : uint8_t { kUnknown, kPerfEvents, kPtrace, kProc };
inline constexpr auto kSamplingWays =
    std::to_array<std::string_view>({"unknown", "perf events", "ptrace", "/proc"});
constexpr std::string_view name_of(SamplingWay way) {
  return kSamplingWays[static_cast<size_t>(way)];
}

// How a process was sampled, and what its control group allowed it.
struct Sampling {
  void serialize(auto& archive) { archive(way, period_ns, quota_millicpus, throttled_ns); }

  SamplingWay way = SamplingWay::kUnknown;
  uint64_t period_ns = 0;        // of a thread's CPU time
  uint64_t quota_millicpus = 0;  // 0 if there is none
  uint64_t throttled_ns = 0;     // of the whole group, during the recording
};

// It stands for `weight_ns` of a thread's time, which end at `time`.
struct StoredSample {
  void serialize(auto& archive) { archive(thread, time, weight_ns, state, stack); }

  uint32_t thread = 0;  // Origin::thread, as in its kSampledThread chunk
  Ticks time = 0;
  uint64_t weight_ns = 0;
  ThreadState state = ThreadState::kRunning;
  CallStackId stack{};
};

// So that a chunk stays far below the limit on payloads.
inline constexpr size_t kMostChunkSamples = 1 << 16;

}  // namespace furrow::trace
