#pragma once

#include <atomic>

namespace furrow::amd {

// A service with a thread that never ends. A process whose main thread calls pthread_exit lasts
// until its last thread is gone, so these threads have to notice that only they are left, and exit.
class Daemon {
 public:
  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;

 protected:
  static constexpr long kIdleCheckMs = 250;

  Daemon() = default;
  ~Daemon() = default;

  bool start_thread();
  static void exit_if_no_others_are_left();

 private:
  struct Start;

  // One thread at a time calls this.
  virtual void serve(const std::atomic<bool>& should_stop) = 0;
  // A tool's callback has called exit or pthread_exit. Nothing of the program's is destroyed yet.
  virtual void leave_from_callback() = 0;
};

}  // namespace furrow::amd
