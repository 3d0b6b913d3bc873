#pragma once

#include <pthread.h>

#include <ctime>

namespace furrow::probe {

// For a lock whose holder may never return, since Furrow must not hang the program.
[[nodiscard]] inline bool lock_within(pthread_mutex_t& mutex, time_t seconds) {
  timespec deadline{};
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec += seconds;
  return pthread_mutex_timedlock(&mutex, &deadline) == 0;
}

}  // namespace furrow::probe
