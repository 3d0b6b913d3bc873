// Ties device work to the call that caused it.
#pragma once

#include <cstdint>
#include <utility>

#include "model/device.h"
#include "sdk/thread.h"

namespace furrow::sdk {

// A correlation id that is not retired before `release` has been called, once, on any thread.
// Neither function allocates in a steady state, or takes a lock unless a tool asks for retirements.
struct HeldId {
  // That of the thread's current call, or a new one if it is in none.
  static HeldId take(Thread& thread);

  // After the work's last record. `thread` is the caller's.
  void release(Thread& thread) const;

  uint64_t correlation = 0;
  uint64_t stream = 0;
  Holders* holders = nullptr;
};

// Gives a traced call its id and, if it is the thread's outermost, makes it the current call.
class CallInProgress {
 public:
  CallInProgress(Thread& thread, uint64_t stream)
      : thread_(thread),
        correlation_(thread.new_correlation_id()),
        outer_(std::exchange(thread.call.innermost, this)),
        outer_stream_(thread.call.stream) {
    if (outer_ == nullptr) thread.call.correlation = correlation_;
    if (stream != 0) thread.call.stream = stream;
  }
  CallInProgress(const CallInProgress&) = delete;
  CallInProgress& operator=(const CallInProgress&) = delete;

  ~CallInProgress() {
    thread_.call.innermost = outer_;
    thread_.call.stream = outer_stream_;
    if (is_held())
      HeldId{correlation_, 0, std::exchange(thread_.call.holders, nullptr)}.release(thread_);
  }

  [[nodiscard]] uint64_t correlation() const { return correlation_; }
  // If so, the last holder retires the id.
  [[nodiscard]] bool is_held() const {
    return outer_ == nullptr && thread_.call.holders != nullptr;
  }

  const CallSpec* recorded_as = nullptr;

 private:
  Thread& thread_;
  uint64_t correlation_;
  CallInProgress* outer_;
  uint64_t outer_stream_;
};

}  // namespace furrow::sdk
