#include "inprocess/sources/libgomp/thread.h"

#include <cstdlib>
#include <new>
#include <utility>

#include "common/support/keep_errno.h"
#include "inprocess/sources/libgomp/dependences.h"
#include "inprocess/support/threads.h"

namespace furrow::libgomp {
namespace {

constexpr ompt_sync_region_t kJoin = ompt_sync_region_barrier_implicit_parallel;

void end_thread(void* state) {
  Thread& thread = *static_cast<Thread*>(state);
  thread.end_any_earlier_region();
  if (thread.outermost.flags == ompt_task_initial)
    tool.implicit_task(ompt_scope_end, nullptr, &thread.outermost.data, 0, 1, ompt_task_initial);
  tool.thread_end(&thread.data);
  free_table(thread.dependences);
  if (thread.nest_locks != nullptr) munmap(thread.nest_locks, sizeof(NestLocks));
  this_thread = &unseen_thread;  // another destructor may use OpenMP again
  std::free(&thread);
}

ompt_state_t state_in(ompt_sync_region_t kind) {
  switch (kind) {
    case ompt_sync_region_taskwait: return ompt_state_wait_taskwait;
    case ompt_sync_region_taskgroup: return ompt_state_wait_taskgroup;
    case ompt_sync_region_barrier_implicit_workshare:
      return ompt_state_wait_barrier_implicit_workshare;
    default: return ompt_state_wait_barrier_implementation;
  }
}

}  // namespace

[[gnu::cold, gnu::noinline]] void Thread::announce(const Runtime* runtime, ompt_thread_t type) {
  const KeepErrno keep;
  if (this_thread == &unseen_thread) {
    void* memory = std::malloc(sizeof(Thread));
    if (memory == nullptr) std::abort();  // as libgomp would, at its own next allocation
    this_thread = new (memory) Thread;
    this_thread->task = &this_thread->outermost;
  }
  Thread& thread = *this_thread;
  thread.runtime = runtime;
  if (!start_tool()) return;
  thread.is_announced = true;
  ThreadExit<end_thread>::watch(&thread);
  tool.thread_begin(type, &thread.data);
  if (type != ompt_thread_initial) return;
  thread.outermost.flags = ompt_task_initial;
  ompt_data_t implicit_region{};
  tool.implicit_task(ompt_scope_begin, &implicit_region, &thread.outermost.data, 1, 1,
                     ompt_task_initial);
}

void Thread::begin_work(const Work& work, Site site) const {
  task->work = work;
  tool.work(work.kind, ompt_scope_begin, task->region_data(), &task->data, work.count, site);
}

void Thread::end_work(Site site) const {
  const ompt_work_t kind = std::exchange(task->work.kind, {});
  if (kind != ompt_work_t{})
    tool.work(kind, ompt_scope_end, task->region_data(), &task->data, 0, site);
}

// A team of one has nobody to wait for.
void Thread::begin_join() {
  const Instant instant;
  end_work(nullptr);
  if (task->team_size == 1) return;
  wait = ompt_state_wait_barrier_implicit_parallel;
  tool.sync_region(kJoin, ompt_scope_begin, task->region_data(), &task->data, task->region->site);
  tool.sync_region_wait(kJoin, ompt_scope_begin, task->region_data(), &task->data,
                        task->region->site);
}

// A worker's region may be gone by now, and OMPT names none here.
void Thread::end_join_and_task() {
  task->region = nullptr;
  wait = ompt_state_undefined;
  if (task->team_size != 1) {
    tool.sync_region_wait(kJoin, ompt_scope_end, nullptr, &task->data, nullptr);
    tool.sync_region(kJoin, ompt_scope_end, nullptr, &task->data, nullptr);
  }
  tool.implicit_task(ompt_scope_end, nullptr, &task->data, 0, task->thread_num, task->flags);
}

// A task group's sync region begins with the group, and so before its wait.
Wait::Wait(Thread& thread, ompt_sync_region_t kind, Site site)
    : thread_(thread), kind_(kind), site_(site) {
  const Instant instant;
  Task& task = *thread.task;
  thread.wait = state_in(kind);
  if (kind != ompt_sync_region_taskgroup)
    tool.sync_region(kind, ompt_scope_begin, task.region_data(), &task.data, site);
  tool.sync_region_wait(kind, ompt_scope_begin, task.region_data(), &task.data, site);
}

Wait::~Wait() {
  const Instant instant;
  Task& task = *thread_.task;
  thread_.wait = ompt_state_undefined;
  tool.sync_region_wait(kind_, ompt_scope_end, task.region_data(), &task.data, site_);
  tool.sync_region(kind_, ompt_scope_end, task.region_data(), &task.data, site_);
}

}  // namespace furrow::libgomp
