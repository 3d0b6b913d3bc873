// What the probe keeps for each thread, and how a call gets hold of it.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "model/domains.h"
#include "probe/modules.h"
#include "probe/name_cache.h"
#include "ring/producer.h"

namespace furrow::probe {

// Lives in zeroed pages that a fork wipes, and passes to a new thread, ring and all, once its
// thread has ended.
struct Thread {
  ring::Producer ring;
  uint32_t tid;  // 0: not attached
  uint32_t pid;
  // How many of each domain's innermost ranges were not recorded. Their ends must not be either.
  std::array<uint64_t, kDomains.size()> unrecorded;
  uint64_t unrecorded_total;
  bool lost_an_end;  // nesting would be wrong from here on
  uint32_t unload_generation;

  struct SourceState {
    void* memory;
    bool in_use;  // by this thread, and not only by an earlier one
  };
  std::array<SourceState, kDomains.size()> sources;

  Thread* next;
  std::atomic<uint32_t> ending_tid;  // set once the thread has begun to exit

  NameCache names;
  Module last_module;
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

 private:
  Thread* thread_;
};

// Asks libc for word of threads that end and of forks.
void watch_threads();

}  // namespace furrow::probe
