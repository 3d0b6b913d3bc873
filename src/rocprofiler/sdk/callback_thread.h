#pragma once

#include <rocprofiler-sdk/internal_threading.h>

#include <atomic>

#include "common/ring/bell.h"
#include "inprocess/sources/amd/daemon.h"

namespace furrow::sdk {

// Delivers the buffers that are assigned to it. While they keep it busy it looks at them every
// millisecond, which saves the program's threads a system call for each batch.
class CallbackThread final : amd::Daemon {
 public:
  enum class Urgency : uint8_t { kSoon, kNow };

  // These give null if there is no such thread, or if it could not be started.
  static CallbackThread* shared();
  static CallbackThread* create(rocprofiler_callback_thread_t& id);
  static CallbackThread* find(rocprofiler_callback_thread_t id);

  void wake(Urgency urgency);

 private:
  void serve(const std::atomic<bool>& should_stop) override;
  void leave_from_callback() override;

  ring::Bell bell_;
  std::atomic<bool> is_watching_{false};
  std::atomic<bool> is_running_{false};  // not in the child of a fork, until it is needed
};

}  // namespace furrow::sdk
