// What a recording shares with the processes that it traces: a private folder in shared memory
// with one control file, and one file per ring.
//
// Each side holds a flock on the files that it made. The kernel drops such a lock when its holder
// exits, is killed or calls exec, so either side can tell that the other is gone.
#pragma once

#include <sys/prctl.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "common/model/domains.h"
#include "common/model/notices.h"
#include "common/ring/bell.h"
#include "common/ring/clock.h"
#include "common/ring/remarks.h"
#include "common/ring/selection.h"

namespace furrow::ring {

inline constexpr const char* kSessionVariable = "FURROW_SESSION";  // holds the folder's path
inline constexpr size_t kMaxSessionPathBytes = 256;
inline constexpr const char* kControlFile = "control";
inline constexpr const char* kRingPrefix = "ring.";
inline constexpr const char* kUnreadyPrefix = "new.";  // a ring's name until it is set up

// Both ends come from one build. This changes with any layout in this folder, so that a library of
// another release stays out.
inline constexpr uint64_t kProtocol = 0x38'67'6e'69'72'77'72'66;  // "frwring8"

inline constexpr size_t kCacheLine = 64;
inline constexpr size_t kSmallestPage = 4096;
inline constexpr uint64_t kSmallestRingBytes = 32 << 10;
inline constexpr uint64_t kDefaultRingBytes = 2 << 20;
inline constexpr uint64_t kLargestRingBytes = 1 << 30;

enum class OnFull : uint8_t { kWait, kDrop };

struct Settings {
  [[nodiscard]] bool records(Domain domain) const { return (domains & bit_of(domain)) != 0; }
  // With Yama, only a process's ancestors and the one that it names may read its memory. A child
  // does not inherit that name.
  void allow_reader() const {
    if (reader != 0) syscall(SYS_prctl, PR_SET_PTRACER, static_cast<long>(reader), 0L, 0L, 0L);
  }

  uint64_t ring_bytes = kDefaultRingBytes;  // a power of two
  uint32_t domains = ~0U;
  ClockKind clock = ClockKind::kCounter;
  OnFull on_full = OnFull::kWait;
  bool paused = false;
  bool records_shapes = false;  // of the inputs of PyTorch's operators
  bool offers_roctx = true;     // see inprocess/preload/child_environment.h
  pid_t reader = 0;             // the sampler, where it has to be named
  // Each process marks its values of these. Every name has a terminator, and an empty one is last.
  std::array<char, 256> variables{};
  Selection selection{};  // last, so that the rest can be copied without it
};

using NoticeCounts = std::array<std::atomic<uint64_t>, kNotices.size()>;

// A switch whose every setting can be seen, even one that leaves it as it was. 0 was never set.
constexpr uint32_t switch_word(uint32_t settings, bool on) {
  return settings << 1 | (on ? 1U : 0U);
}
constexpr bool is_on(uint32_t word) { return (word & 1) != 0; }

// Between the collector and the commands that steer a running recording.
struct Requests {
  std::atomic<uint32_t> pause;  // a switch
  std::atomic<uint32_t> flushes_asked;
  std::atomic<uint32_t> flushes_done;  // with all that was asked before
  std::atomic<uint32_t> is_full;
};

// Durations on the CPU's counter, whatever the recording's clock: in a new process the system's
// clock costs page faults.
struct Timings {
  // Anything longer has waited for a CPU.
  static constexpr Ticks kLongest = 1 << 20;

  void add_since(Ticks began) {
    const Ticks spent = std::min(read_counter() - began, kLongest);
    count.fetch_add(1, std::memory_order_relaxed);
    ticks.fetch_add(spent, std::memory_order_relaxed);
  }

  std::atomic<uint64_t> count;
  std::atomic<Ticks> ticks;
};

// What the traced processes measure of the time that Furrow takes to start in them.
struct StartCosts {
  Timings programs;  // joining the session, after each exec
  Timings threads;   // getting tables and a ring, at each thread's first event
  std::atomic<uint64_t> forks;
};

// Where the preloaded library keeps what says whether a thread is being recorded, from its start.
// The sampler reads them there, so a program pays nothing to pause or to capture. They are set only
// once some process may be doing either.
struct SwitchOffsets {
  uint64_t process_paused;  // a byte
  uint64_t exceptions;      // a bit for each thread's id
  uint64_t hold_followed;
  uint64_t open_captures;
  std::atomic<uint32_t> are_known;
};

struct Control {
  // One that finds no room is counted, without its detail.
  void remark(Notice notice, std::string_view detail) {
    enter(remarks, notice, detail, counts[index_of(notice)]);
  }

  uint64_t protocol = kProtocol;
  Settings settings;
  pid_t sampler = 0;

  alignas(kCacheLine) std::atomic<Ticks> alive_at;  // the collector's latest round
  Requests requests;
  std::atomic<uint32_t> closed;  // the folder is gone, and its lock with it

  // A switch, which the collector sets. On, it pauses every thread; off, it resumes them.
  alignas(kCacheLine) std::atomic<uint32_t> hold;

  // A traced process can write only from here on, so that no stray pointer steers the recording.
  alignas(kSmallestPage) std::atomic<uint64_t> canary = kProtocol;
  Bell collector_bell;

  alignas(kCacheLine) std::atomic<uint32_t> processes_named;
  std::atomic<uint32_t> rings_named;
  std::atomic<uint32_t> rings_ready;
  StartCosts start_costs;
  SwitchOffsets switch_offsets;

  alignas(kCacheLine) NoticeCounts counts;  // from threads that have no ring to count in
  Remarks remarks;
  // Programs that Furrow cannot follow. An exec that succeeds does not return, so a process enters
  // the program beforehand, and lowers the count if the call fails. What is left did run.
  Remarks unfollowed;
  Remark::Count more_unfollowed;
};

static_assert(std::atomic<uint64_t>::is_always_lock_free);

}  // namespace furrow::ring
