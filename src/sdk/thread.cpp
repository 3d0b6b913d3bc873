#include "sdk/thread.h"

#include <linux/membarrier.h>
#include <pthread.h>

#include <chrono>
#include <thread>

#include "probe/system.h"
#include "ring/keep_errno.h"

namespace furrow::sdk {
namespace {

constinit std::atomic<Thread*> all_threads{nullptr};
constinit std::atomic<uint64_t> ids_issued{0};

// A fence on every thread, so that visits need none of their own.
void fence_all_threads() {
  if (syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) != 0 ||
      syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) != 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

}  // namespace

// Other destructors may trace after ours has run, so a state is free only once the kernel says so.
bool Thread::take_over() {
  uint32_t ending = ending_id_.load(std::memory_order_acquire);
  if (ending == 0 || !probe::thread_is_gone(probe::process_id(), ending) ||
      !ending_id_.compare_exchange_strong(ending, 0)) {
    return false;
  }
  activity_.fetch_and(~kDepthMask, std::memory_order_acquire);
  external_ids.clear();
  call = {};
  return true;
}

void Thread::on_exit(void* thread) {
  auto& ending = *static_cast<Thread*>(thread);
  ending.ending_id_.store(static_cast<uint32_t>(ending.id), std::memory_order_release);
}

Thread& Thread::attach() {
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  static constinit pthread_key_t exit_key = 0;
  static constinit bool has_exit_key = false;
  const ring::KeepErrno keep;
  pthread_once(&once, [] {
    has_exit_key = pthread_key_create(&exit_key, on_exit) == 0;
    pthread_atfork(nullptr, nullptr, forget_others_after_fork);
  });

  Thread* thread = all_threads.load();
  while (thread != nullptr && !thread->take_over()) thread = thread->next_;
  if (thread == nullptr) {
    thread = new Thread;
    thread->next_ = all_threads.load();
    while (!all_threads.compare_exchange_weak(thread->next_, thread)) {
    }
  }
  thread->id = probe::thread_id();
  if (has_exit_key) pthread_setspecific(exit_key, thread);
  return *(current_ = thread);
}

void Thread::forget_others_after_fork() {
  all_threads = current_;
  if (current_ == nullptr) return;
  current_->next_ = nullptr;
  current_->id = probe::thread_id();
}

void Thread::claim_ids() {
  // One at a time at first, so that short runs have no gaps. Then by the block, so that busy
  // threads do not fight over the counter.
  constexpr uint64_t kConsecutiveIds = 1 << 16;
  const uint64_t count = ids_end_ < kConsecutiveIds ? 1 : 4096;
  next_id_ = ids_issued.fetch_add(count, std::memory_order_relaxed) + 1;
  ids_end_ = next_id_ + count;
}

std::vector<Thread*> Thread::wait_for_visits() {
  using namespace std::chrono_literals;
  // A callback may be waiting for a lock that our caller holds.
  const auto deadline = std::chrono::steady_clock::now() + 2s;
  bool fenced = false;
  std::vector<Thread*> left;
  for (Thread* thread = all_threads.load(); thread != nullptr; thread = thread->next_) {
    if (thread == current_) continue;
    if (!std::exchange(fenced, true)) fence_all_threads();
    const uint32_t seen = thread->activity_.load(std::memory_order_acquire);
    const auto has_left = [&] {
      return (seen & kDepthMask) == kInProgram ||
             (thread->activity_.load(std::memory_order_acquire) | kDepthMask) !=
                 (seen | kDepthMask);
    };
    while (!has_left() && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(50us);
    }
    if (has_left()) left.push_back(thread);
  }
  return left;
}

}  // namespace furrow::sdk
