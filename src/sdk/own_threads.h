// The threads that the SDK starts.
#pragma once

#include <atomic>

namespace furrow::sdk {

// Starts a detached thread, and tells the tools that asked. Every signal is blocked on it, since
// those are the program's.
bool start_own_thread(void* (*body)(void*), void* argument);

// A service with a thread that never ends. A process whose main thread calls pthread_exit lasts
// until its last thread is gone, so such threads have to end it.
class Daemon {
 public:
  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;

 protected:
  static constexpr long kLookEveryMs = 250;

  Daemon() = default;
  ~Daemon() = default;

  bool start_thread();
  static void exit_if_no_others_are_left();

 private:
  struct Start;

  // One thread at a time calls this.
  virtual void serve(const std::atomic<bool>& is_relieved) = 0;
  // A tool's callback has called exit or pthread_exit. Nothing of the program's is destroyed yet.
  virtual void leave_from_callback() = 0;
};

}  // namespace furrow::sdk
