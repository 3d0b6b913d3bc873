// Locks, and the critical, atomic and ordered constructs.

#include "common/support/keep_errno.h"
#include "inprocess/sources/libgomp/doacross.h"
#include "inprocess/sources/libgomp/entry_points.h"
#include "inprocess/sources/libgomp/thread.h"
#include "inprocess/support/system.h"

namespace furrow::libgomp {

namespace {

constexpr unsigned kNoHint = 0;
constexpr unsigned kUnknownImplementation = 0;

ompt_wait_id_t id_of(const void* lock) { return reinterpret_cast<uintptr_t>(lock); }

bool is_nest_lock(ompt_mutex_t kind) {
  return kind == ompt_mutex_nest_lock || kind == ompt_mutex_test_nest_lock;
}

// Null if it is not held. The latest is found first.
ompt_wait_id_t* find_held(NestLocks* locks, ompt_wait_id_t id) {
  for (size_t left = locks != nullptr ? locks->count : 0; left > 0; --left) {
    if (locks->held[left - 1] == id) return &locks->held[left - 1];
  }
  return nullptr;
}

// Both return whether the thread holds the lock apart from this call.
bool note_taken(Thread& thread, ompt_wait_id_t id) {
  if (thread.nest_locks == nullptr) {
    const KeepErrno keep;
    thread.nest_locks = static_cast<NestLocks*>(map_zeros(sizeof(NestLocks)));
  }
  NestLocks* locks = thread.nest_locks;
  const bool was_held = find_held(locks, id) != nullptr;
  if (locks != nullptr && locks->count < locks->held.size()) locks->held[locks->count++] = id;
  return was_held;
}

bool note_released(Thread& thread, ompt_wait_id_t id) {
  NestLocks* locks = thread.nest_locks;
  if (ompt_wait_id_t* held = find_held(locks, id)) *held = locks->held[--locks->count];
  return find_held(locks, id) != nullptr;
}

ompt_state_t state_waiting_for(ompt_mutex_t kind) {
  switch (kind) {
    case ompt_mutex_critical: return ompt_state_wait_critical;
    case ompt_mutex_atomic: return ompt_state_wait_atomic;
    case ompt_mutex_ordered: return ompt_state_wait_ordered;
    default: return ompt_state_wait_lock;
  }
}

// `take` returns 0 if it failed.
template <typename Take>
int acquire(const Call& call, ompt_wait_id_t id, Take take) {
  Thread& thread = Thread::current(call.runtime);
  const auto kind = call.kind<ompt_mutex_t>();
  thread.wait_id = id;
  thread.wait = state_waiting_for(kind);
  tool.mutex_acquire(kind, kNoHint, kUnknownImplementation, id, call.site());
  const int result = take();
  thread.wait = ompt_state_undefined;
  if (result == 0) return 0;
  const Instant instant;
  if (is_nest_lock(kind) && note_taken(thread, id)) {
    tool.nest_lock(ompt_scope_begin, id, call.site());
  } else {
    tool.mutex_acquired(kind, id, call.site());
  }
  return result;
}

void tell_of_release(const Call& call, ompt_wait_id_t id) {
  Thread& thread = Thread::current(call.runtime);
  const auto kind = call.kind<ompt_mutex_t>();
  if (is_nest_lock(kind) && note_released(thread, id)) {
    tool.nest_lock(ompt_scope_end, id, call.site());
  } else {
    tool.mutex_released(kind, id, call.site());
  }
}

// A team has one lock for `ordered`. A runtime has one for `atomic`, and one for a `critical` with
// no name.
ompt_wait_id_t id_of_section(const Call& call) {
  const Region* region = Thread::current(call.runtime).task->region;
  const bool is_of_team = call.variant == ompt_mutex_ordered && region != nullptr;
  return is_of_team ? id_of(region) : id_of(call.runtime) + call.variant;
}

}  // namespace

namespace wrappers {

void enter_section(const Call& call) {
  acquire(call, id_of_section(call), [&] {
    call.forward();
    return 1;
  });
}

void leave_section(const Call& call) {
  call.forward();
  tell_of_release(call, id_of_section(call));
}

// OMPT has no event for this wait. It is told as an `ordered` section with nothing in it.
void wait_for_sink(const Call& call, uint64_t first, va_list rest) {
  acquire(call, id_of_section(call), [&] {
    forward_indices(call.original, this_thread->task->work.depth, first, rest);
    return 1;
  });
  tell_of_release(call, id_of_section(call));
}

void init_lock(const Call& call, void* lock) {
  call.forward(lock);
  Thread::current(call.runtime);
  tool.lock_init(call.kind<ompt_mutex_t>(), kNoHint, kUnknownImplementation, id_of(lock),
                 call.site());
}

void destroy_lock(const Call& call, void* lock) {
  Thread::current(call.runtime);
  tool.lock_destroy(call.kind<ompt_mutex_t>(), id_of(lock), call.site());
  call.forward(lock);
}

void set_lock(const Call& call, void* lock) {
  acquire(call, id_of(lock), [&] {
    call.forward(lock);
    return 1;
  });
}

void unset_lock(const Call& call, void* lock) {
  call.forward(lock);
  tell_of_release(call, id_of(lock));
}

int test_lock(const Call& call, void* lock) {
  return acquire(call, id_of(lock), [&] { return call.forward<int>(lock); });
}

}  // namespace wrappers
}  // namespace furrow::libgomp
