// What is kept for each thread, and how the thread's end is noticed.
#pragma once

#include <pthread.h>

#include <atomic>
#include <csignal>
#include <cstdint>

#include "inprocess/support/system.h"

namespace furrow {

// Calls `kHandler` as a thread exits, with the value that the thread last gave to `watch`.
template <void (*kHandler)(void*)>
class ThreadExit {
 public:
  // Optional. With one of a process's first keys, `watch` never allocates.
  static void prepare() {
    static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, [] { has_key_ = pthread_key_create(&key_, kHandler) == 0; });
  }

  static void watch(void* value) {
    if (!has_key_) prepare();
    if (has_key_) pthread_setspecific(key_, value);
  }

 private:
  static inline constinit pthread_key_t key_{};
  static inline constinit std::atomic<bool> has_key_{false};
};

// The member `link` of a state that is in a ThreadList. All zeros at first.
template <typename State>
struct ThreadLink {
  // From the thread's exit handler.
  void begin_exit(uint32_t tid) { exiting_tid.store(tid, std::memory_order_release); }

  State* next;
  uint32_t pid;
  std::atomic<uint32_t> exiting_tid;
};

// The states of a process's threads, with no lock. None is ever freed, so any thread may walk the
// list. A state passes to a new thread once its own has ended.
template <typename State>
class ThreadList {
 public:
  // Leaves out the parent's, which a child sees if libc did not announce the fork. Returns the
  // state for which `visit` returned true, or null.
  template <typename Visit>
  State* find(uint32_t pid, Visit visit) const {
    for (State* each = first_; each != nullptr && each->link.pid == pid; each = each->link.next) {
      if (visit(*each)) return each;
    }
    return nullptr;
  }

  [[nodiscard]] uint32_t size(uint32_t pid) const {
    uint32_t count = 0;
    find(pid, [&count](State& /*state*/) { return ++count == 0; });
    return count;
  }

  // Other exit handlers may still use a state, so it is free only once the kernel says that its
  // thread is gone. Null if none is.
  State* take_over(uint32_t pid) {
    return find(pid, [pid](State& state) {
      uint32_t tid = state.link.exiting_tid.load(std::memory_order_acquire);
      return tid != 0 && thread_is_gone(pid, tid) &&
             state.link.exiting_tid.compare_exchange_strong(tid, 0);
    });
  }

  void add(State& state, uint32_t pid) {
    state.link.pid = pid;
    state.link.next = first_;
    while (!first_.compare_exchange_weak(state.link.next, &state)) {
    }
  }

  // In the child of a fork. A state that is to stay is added again.
  void clear() { first_ = nullptr; }

 private:
  std::atomic<State*> first_{nullptr};
};

// Starts a detached thread that takes none of the program's signals.
inline bool start_own_thread(void* (*body)(void*), void* argument) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  const bool has_started = pthread_create(&thread, nullptr, body, argument) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (has_started) pthread_detach(thread);
  return has_started;
}

}  // namespace furrow
