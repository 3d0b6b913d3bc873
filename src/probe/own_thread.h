#pragma once

#include <pthread.h>

#include <csignal>

namespace furrow::probe {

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

}  // namespace furrow::probe
