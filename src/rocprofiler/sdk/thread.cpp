#include "rocprofiler/sdk/thread.h"

#include <linux/membarrier.h>
#include <pthread.h>

#include "common/support/keep_errno.h"
#include "inprocess/support/wait.h"

namespace furrow::sdk {
namespace {

constinit ThreadList<Thread> all_threads;

// A fence on every thread, so that a ToolScope needs none of its own.
void fence_all_threads() {
  if (syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) != 0 ||
      syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) != 0) {
    sleep_ns(10'000'000);
  }
}

}  // namespace

void Thread::on_exit(void* thread) {
  auto& ending = *static_cast<Thread*>(thread);
  ending.link.begin_exit(static_cast<uint32_t>(ending.id));
}

Thread& Thread::attach() {
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  const KeepErrno keep;
  pthread_once(&once, [] { pthread_atfork(nullptr, nullptr, forget_others_after_fork); });

  Thread* thread = all_threads.take_over(process_id());
  if (thread == nullptr) all_threads.add(*(thread = new Thread), process_id());
  thread->activity_.fetch_and(~kDepthMask, std::memory_order_acquire);
  thread->external_ids.clear();
  thread->id = thread_id();
  ThreadExit<on_exit>::watch(thread);
  return *(current_ = thread);
}

void Thread::forget_others_after_fork() {
  all_threads.clear();
  if (current_ == nullptr) return;
  all_threads.add(*current_, process_id());
  current_->id = thread_id();
}

std::vector<Thread*> Thread::wait_for_tool_scopes() {
  // A callback may be waiting for a lock that our caller holds.
  const uint64_t deadline = deadline_in(2);
  bool fenced = false;
  std::vector<Thread*> left;
  all_threads.find(process_id(), [&](Thread& thread) {
    if (&thread == current_) return false;
    if (!std::exchange(fenced, true)) fence_all_threads();
    const uint32_t seen = thread.activity_.load(std::memory_order_acquire);
    const auto has_left = [&] {
      return (seen & kDepthMask) == kInProgram ||
             (thread.activity_.load(std::memory_order_acquire) | kDepthMask) != (seen | kDepthMask);
    };
    if (wait_until(deadline, has_left)) left.push_back(&thread);
    return false;
  });
  return left;
}

}  // namespace furrow::sdk
