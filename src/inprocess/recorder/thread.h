// What the recorder keeps for each thread, and how a call gets hold of it.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <utility>

#include "common/model/domains.h"
#include "common/ring/producer.h"
#include "inprocess/recorder/code_module.h"
#include "inprocess/recorder/gate.h"
#include "inprocess/recorder/name_cache.h"
#include "inprocess/recorder/pause.h"
#include "inprocess/recorder/session.h"
#include "inprocess/support/threads.h"

namespace furrow::recorder {

// Why an event is not wanted, if it is not: whatever its name, and then by its name.
inline std::optional<Notice> refusal_for_now(uint32_t listeners, uint32_t tid) {
  if ((listeners & gate::kPauses) != 0 && is_paused(tid)) return Notice::kPaused;
  if ((listeners & gate::kSelection) != 0 && !selection::is_in_time_window()) {
    return Notice::kOutsideWindow;
  }
  return std::nullopt;
}

inline std::optional<Notice> refusal_by(selection::Verdict verdict) {
  if (verdict == selection::Verdict::kExcluded) return Notice::kExcluded;
  if (!selection::is_capturing()) return Notice::kOutsideCapture;
  return std::nullopt;
}

// Lives in zeroed pages that a fork wipes, and passes to a new thread, ring and all, once its
// thread has ended.
struct Thread {
  void count(Notice notice) {
    if (ring.header() == nullptr) return session::count(notice);
    std::atomic<uint64_t>& counter = ring.header()->counts[index_of(notice)];
    counter.store(counter.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  }

  void note_unrecorded(Stack stack) {
    ++stacks[index_of(stack)].unrecorded;
    ++unrecorded_total;
  }

  // Ends the innermost range if it was not recorded.
  bool end_unrecorded(Stack stack) {
    uint64_t& unrecorded = stacks[index_of(stack)].unrecorded;
    if (unrecorded == 0) return false;
    --unrecorded;
    --unrecorded_total;
    return true;
  }

  // Before a range that is recorded. The collector takes over the count, which saves keeping a
  // stack of them here.
  void hand_over_unrecorded(Stack stack) {
    uint64_t& unrecorded = stacks[index_of(stack)].unrecorded;
    if (unrecorded == 0) return;
    ring.put(ring::record(ring::tag(ring::Kind::kUnrecorded, index_of(stack)), unrecorded));
    unrecorded_total -= std::exchange(unrecorded, 0);
  }

  // The quick path knows nothing of unrecorded ranges. A selection keeps it shut anyway.
  void guard_quick_path(uint32_t listeners) {
    if (lost_an_end || (unrecorded_total != 0 && (listeners & gate::kSelection) == 0)) {
      ring.forget_room();
    }
  }

  // These find the end of a capture range. One inside another that is open needs no more.
  void begin_capture(Stack stack) {
    if (!selection::begin_capture()) return;
    uint64_t& depth = stacks[index_of(stack)].capture_depth;
    if (depth == 0) {
      depth = 1;
    } else {
      selection::end_capture();
    }
  }
  void note_begin(Stack stack) {
    if (uint64_t& depth = stacks[index_of(stack)].capture_depth; depth != 0) ++depth;
  }
  void note_end(Stack stack) {
    uint64_t& depth = stacks[index_of(stack)].capture_depth;
    if (depth == 0) return;
    if (--depth == 0) selection::end_capture();
  }

  ring::Producer ring;  // first, for furrow/detail/link.h
  uint32_t tid;         // 0: not attached
  uint64_t unrecorded_total;
  bool lost_an_end;  // nesting would be wrong from here on
  uint32_t unload_generation;
  uint32_t rings_before;  // in its process
  uint32_t ringless_calls;
  bool is_wiped_on_fork;

  struct SourceState {
    void* memory;
    bool in_use;  // by this thread, and not only by an earlier one
  };
  std::array<SourceState, kDomains.size()> sources;

  ThreadLink<Thread> link;

  struct StackState {
    uint64_t unrecorded;     // innermost ranges that were not recorded, so their ends must not be
    uint64_t capture_depth;  // open ranges from the capture range inwards, if it is open
  };
  std::array<StackState, kStacks> stacks;

  NameCache names;
  std::array<char, kMaxLabelBytes> label;  // where a name and its tags are put together
  CodeModule last_module;
};

// Stand-ins with no room in their rings, so that the quick path needs no test for null.
extern constinit Thread unattached_thread;
extern constinit Thread busy_thread;

[[gnu::tls_model("initial-exec")]] inline constinit thread_local Thread* this_thread =
    &unattached_thread;

// Has the thread's state to itself. A signal handler that records meanwhile finds `busy_thread`.
class ThreadClaim {
 public:
  ThreadClaim() : thread_(this_thread) {
    this_thread = &busy_thread;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  ThreadClaim(const ThreadClaim&) = delete;
  ThreadClaim& operator=(const ThreadClaim&) = delete;
  ~ThreadClaim() {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    this_thread = thread_;
  }

  Thread* operator->() const { return thread_; }
  [[nodiscard]] Thread* get() const { return thread_; }

  // Finds the thread a state and, if it can, a ring. Returns false if there is no memory.
  bool attach();
  // For an attached thread with no ring. Tries less and less often.
  bool try_again_for_ring();

 private:
  Thread* thread_;
};

// Asks libc for word of threads that end and of forks.
void watch_threads();

}  // namespace furrow::recorder
