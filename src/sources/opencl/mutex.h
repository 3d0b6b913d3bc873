#pragma once

#include <pthread.h>

#include <mutex>

namespace furrow::opencl {

// std::mutex needs the C++ runtime. None of these is held across a call to the driver, which runs
// callbacks under locks of its own.
class Mutex {
 public:
  void lock() { pthread_mutex_lock(&mutex_); }
  void unlock() { pthread_mutex_unlock(&mutex_); }

 private:
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
};

}  // namespace furrow::opencl
