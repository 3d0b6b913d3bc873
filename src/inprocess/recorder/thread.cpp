#include "inprocess/recorder/thread.h"

#include <pthread.h>

#include <bit>

#include "inprocess/recorder/pause.h"
#include "inprocess/recorder/recorder.h"
#include "inprocess/recorder/session.h"
#include "inprocess/recorder/yama.h"

namespace furrow::recorder {

FURROW_SPARSE constinit Thread unattached_thread{};
FURROW_SPARSE constinit Thread busy_thread{};

namespace {

constinit ThreadList<Thread> all_threads;
constinit std::atomic<uint64_t> pid_and_process{0};

// The session's number for this process image. The pid tells a child that libc did not announce.
uint32_t process_number(uint32_t pid) {
  uint64_t known = pid_and_process.load();
  if (known >> 32 != pid) {
    const uint64_t fresh = uint64_t{pid} << 32 | ++session::control().processes_named;
    if (pid_and_process.compare_exchange_strong(known, fresh)) known = fresh;
  }
  return static_cast<uint32_t>(known);
}

void give_ring(Thread& thread) {
  thread.ring = session::create_ring(process_number(thread.link.pid), thread.rings_before,
                                     thread.is_wiped_on_fork);
}

Thread* reuse_or_create(uint32_t pid) {
  if (Thread* old = all_threads.take_over(pid)) return old;

  auto* thread = static_cast<Thread*>(map_zeros(sizeof(Thread)));
  if (thread == nullptr) return nullptr;
  // Even the child of a bare clone then finds no room, and attaches afresh.
  thread->is_wiped_on_fork = madvise(thread, sizeof(Thread), MADV_WIPEONFORK) == 0;
  thread->rings_before = all_threads.size(pid);
  thread->names.touch();
  all_threads.add(*thread, pid);
  give_ring(*thread);
  return thread;
}

void end_captures(Thread& thread) {
  for (Thread::StackState& stack : thread.stacks) {
    if (stack.capture_depth == 0) continue;
    stack.capture_depth = 0;
    selection::end_capture();
  }
}

void forget_last_thread(Thread& thread) {
  end_captures(thread);
  thread.stacks = {};
  thread.unrecorded_total = 0;
  thread.lost_an_end = false;
  for (Thread::SourceState& source : thread.sources) source.in_use = false;
}

void on_thread_exit(void* /*value*/) {
  Thread* thread = this_thread;
  if (thread->tid == 0) return;
  Recorder(Domain::kFurrow).name_thread_from_system();  // it may have been renamed since
  end_captures(*thread);
  thread->link.begin_exit(thread->tid);
}

void on_fork_in_child() {
  this_thread = &unattached_thread;
  all_threads.clear();
  pid_and_process = 0;
  selection::restart_after_fork();
  allow_sampler();
  for (SpanIds& ids : all_span_ids) ids.disown();
}

}  // namespace

bool ThreadClaim::attach() {
  const KeepErrno keep;
  const Ticks began = ring::read_counter();
  Thread* thread = reuse_or_create(process_id());
  if (thread == nullptr) return false;

  const uint32_t tid = thread_id();
  if (thread->tid != 0) {
    if (thread->tid != tid) forget_pause(thread->tid);
    forget_last_thread(*thread);
  }
  thread->tid = tid;
  ThreadExit<on_thread_exit>::watch(thread);
  thread_ = thread;
  session::control().start_costs.threads.add_since(began);
  return true;
}

bool ThreadClaim::try_again_for_ring() {
  constexpr uint32_t kLongestGap = 4096;
  const uint32_t calls = ++thread_->ringless_calls;
  if (!std::has_single_bit(calls) && calls % kLongestGap != 0) return false;
  const KeepErrno keep;
  give_ring(*thread_);
  if (thread_->ring.header() == nullptr) return false;
  thread_->lost_an_end = false;  // no begin was recorded either
  return true;
}

void watch_threads() {
  ThreadExit<on_thread_exit>::prepare();
  pthread_atfork(nullptr, [] { ++session::control().start_costs.forks; }, on_fork_in_child);
}

}  // namespace furrow::recorder
