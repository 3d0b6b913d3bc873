// Locks that need no C++ runtime, for std::lock_guard and its kin.
#pragma once

#include <pthread.h>

#include <atomic>
#include <ctime>
#include <mutex>
#include <utility>

namespace furrow {

class Mutex {
 public:
  void lock() { pthread_mutex_lock(&mutex_); }
  void unlock() { pthread_mutex_unlock(&mutex_); }
  [[nodiscard]] bool try_lock() { return pthread_mutex_trylock(&mutex_) == 0; }

  // For a lock whose holder may never return, since Furrow must not hang the program.
  [[nodiscard]] bool lock_within(time_t seconds) {
    timespec deadline{};
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += seconds;
    return pthread_mutex_timedlock(&mutex_, &deadline) == 0;
  }

 private:
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
};

// A mutex that is held across every fork, so that the child finds what it guards whole and free.
// It must last as long as the process, and nothing may be locked under it.
class ForkSafeMutex {
 public:
  void lock() {
    if (!is_listed_.load(std::memory_order_acquire)) add_to_list();
    mutex_.lock();
  }
  void unlock() { mutex_.unlock(); }

 private:
  void add_to_list() {
    static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, [] { pthread_atfork(lock_all, unlock_all, unlock_all); });
    const std::lock_guard lock(list_mutex_);
    if (!is_listed_) next_ = std::exchange(first_, this);
    is_listed_ = true;
  }

  static void lock_all() {
    list_mutex_.lock();
    for (ForkSafeMutex* each = first_; each != nullptr; each = each->next_) each->mutex_.lock();
  }

  static void unlock_all() {
    for (ForkSafeMutex* each = first_; each != nullptr; each = each->next_) each->mutex_.unlock();
    list_mutex_.unlock();
  }

  static inline constinit Mutex list_mutex_;
  static inline constinit ForkSafeMutex* first_ = nullptr;

  Mutex mutex_;
  std::atomic<bool> is_listed_{false};
  ForkSafeMutex* next_ = nullptr;
};

}  // namespace furrow
