#pragma once

#include <pthread.h>

#include <mutex>
#include <utility>

namespace furrow::sdk {

// A mutex that is held across every fork, so that the child finds what it guards whole and free.
// It must last as long as the process, and nothing may be locked under it.
class ForkSafeMutex {
 public:
  void lock() {
    std::call_once(enlisted_, [this] { enlist(); });
    mutex_.lock();
  }
  void unlock() { mutex_.unlock(); }

 private:
  void enlist() {
    static constinit std::once_flag watching;
    std::call_once(watching, [] { pthread_atfork(lock_all, unlock_all, unlock_all); });
    const std::lock_guard lock(list_mutex_);
    next_ = std::exchange(first_, this);
  }

  static void lock_all() {
    list_mutex_.lock();
    for (ForkSafeMutex* each = first_; each != nullptr; each = each->next_) each->mutex_.lock();
  }

  static void unlock_all() {
    for (ForkSafeMutex* each = first_; each != nullptr; each = each->next_) each->mutex_.unlock();
    list_mutex_.unlock();
  }

  static inline constinit std::mutex list_mutex_;
  static inline constinit ForkSafeMutex* first_ = nullptr;

  std::mutex mutex_;
  std::once_flag enlisted_;
  ForkSafeMutex* next_ = nullptr;
};

}  // namespace furrow::sdk
