// The threads that the SDK starts.
#pragma once

namespace furrow::sdk {

// Starts a detached thread, and tells the tools that asked. Every signal is blocked on it, since
// those are the program's.
bool start_own_thread(void* (*body)(void*), void* argument);

// Marks its thread as one that never ends. A process whose main thread calls pthread_exit lasts
// until its last thread is gone, so such threads have to end it.
class Daemon {
 public:
  static constexpr long kLookEveryMs = 250;

  Daemon();
  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;
  ~Daemon();

  static void exit_if_no_others_are_left();
};

}  // namespace furrow::sdk
