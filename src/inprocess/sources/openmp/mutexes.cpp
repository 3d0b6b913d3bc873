// Locks and the critical, atomic and ordered constructs: the wait for each, and the time it is
// held.
#include "inprocess/recorder/operation_traits.h"
#include "inprocess/sources/openmp/callback.h"
#include "inprocess/sources/openmp/tool.h"

namespace furrow::openmp {
namespace {

constexpr Variants kAcquire("mutex_acquire");
constexpr Variants kHeld("mutex_acquired");

void stop_holding(Callback& callback, uint64_t wait_id) {
  ThreadState& state = callback.state();
  for (uint32_t count = state.locks_held; count > 0; --count) {
    HeldLock& lock = state.locks[count - 1];
    if (lock.wait_id != wait_id) continue;
    Callback::recorder().stop(lock.span_id);
    lock = state.locks[--state.locks_held];
    return;
  }
}

void on_mutex_acquire(ompt_mutex_t kind, unsigned /*hint*/, unsigned /*implementation*/,
                      uint64_t wait_id, const void* return_address) {
  Callback callback;
  const Operation acquire = kAcquire[kind];
  if (recorder::traits_of(acquire).shape == Shape::kMark) {
    callback.mark(acquire, return_address, wait_id);
  } else {
    callback.open(acquire, {Construct::kMutexWait, callback.site(return_address)}, wait_id);
  }
}

void on_mutex_acquired(ompt_mutex_t kind, uint64_t wait_id, const void* return_address) {
  Callback callback(Callback::Mutex::kTaken);
  if (callback && callback.state().excess_depth != 0 &&
      recorder::traits_of(kAcquire[kind]).shape == Shape::kRange) {
    callback.close(Construct::kMutexWait);
  }
  const Operation held = kHeld[kind];
  const void* site = callback.site(return_address);
  if (!callback || recorder::traits_of(held).shape == Shape::kRange) {
    callback.open(held, {Construct::kMutexHeld, site}, wait_id);
    return;
  }

  ThreadState& state = callback.state();
  stop_holding(callback, wait_id);  // in case another thread released it for us
  if (state.locks_held == state.locks.size()) {
    Callback::recorder().count(Notice::kTooDeep);
  } else if (const uint64_t id = callback.new_id();
             Callback::recorder().start(held, recorder::Subject::site(site), id, {wait_id})) {
    state.locks[state.locks_held++] = {wait_id, id};
  }
}

void on_mutex_released(ompt_mutex_t kind, uint64_t wait_id, const void* /*return_address*/) {
  Callback callback;
  if (recorder::traits_of(kHeld[kind]).shape == Shape::kRange) {
    callback.close(Construct::kMutexHeld);
  } else if (callback) {
    stop_holding(callback, wait_id);
  }
}

// The owner took a nest lock again, which only ends its wait, or let go of it once.
void on_nest_lock(ompt_scope_endpoint_t endpoint, uint64_t /*wait_id*/,
                  const void* /*return_address*/) {
  using enum Callback::Mutex;
  const Callback callback(endpoint == ompt_scope_begin ? kTaken : kNotTaken);
}

void on_lock_init(ompt_mutex_t /*kind*/, unsigned /*hint*/, unsigned /*implementation*/,
                  uint64_t wait_id, const void* return_address) {
  Callback().mark(operation("lock_init"), return_address, wait_id);
}

void on_lock_destroy(ompt_mutex_t /*kind*/, uint64_t wait_id, const void* return_address) {
  Callback().mark(operation("lock_destroy"), return_address, wait_id);
}

}  // namespace

void begin_sink_wait(const void* return_address) {
  Callback callback;
  if (!callback || callback.state().depth == 0) return;  // OMPT has told of no loop
  const void* site = callback.site(return_address);
  callback.open(kAcquire[ompt_mutex_ordered], {Construct::kSinkWait, site},
                uint64_t{reinterpret_cast<uintptr_t>(site)});
}

void end_sink_wait() { Callback().close(Construct::kSinkWait); }

void subscribe_to_mutexes(const Subscriber& subscribe) {
  subscribe(ompt_callback_mutex_acquire, on_mutex_acquire);
  subscribe(ompt_callback_mutex_acquired, on_mutex_acquired);
  subscribe(ompt_callback_mutex_released, on_mutex_released);
  subscribe(ompt_callback_nest_lock, on_nest_lock);
  subscribe(ompt_callback_lock_init, on_lock_init);
  subscribe(ompt_callback_lock_destroy, on_lock_destroy);
}

}  // namespace furrow::openmp
