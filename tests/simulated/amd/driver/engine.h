// What the two kinds of queue share: a doorbell, and a timeline.
#pragma once

#include <hsakmt.h>

#include <atomic>
#include <cstdint>
#include <deque>
#include <span>
#include <string_view>

#include "clock.h"

namespace bed {

constexpr uint64_t kForever = UINT64_MAX;

// Memory that the host uses too.
template <typename T>
std::atomic_ref<T> shared(const volatile T& value) {
  return std::atomic_ref<T>(const_cast<T&>(value));
}

// Work starts when it has been seen and the work before it has ended, and lasts as long as it
// should. On a busy machine the thread that plays the engine may say so late, but the times hold.
class Engine {
 public:
  struct Stopped {};

  // A doorbell holds the position of the next packet, less `doorbell_lag`.
  explicit Engine(uint64_t doorbell_lag) : doorbell_(0 - doorbell_lag), lag_(doorbell_lag) {}
  virtual ~Engine() = default;

  // Consumes packets until it throws Stopped.
  virtual void run() = 0;
  void stop() { stopping_ = true; }

 protected:
  uint64_t* doorbell() { return &doorbell_; }
  uint64_t time() const { return time_; }

  void await_packet(uint64_t position);
  void work_for(uint64_t ns);
  // Appends the work since `start` to the file named by SIMULATED_GPU_LOG.
  void log(std::string_view what, std::string_view detail, uint64_t start) const;

  // For what another queue or the host must do first.
  void await(auto is_done) {
    poll(is_done);
    time_ = now_ns();
  }

 private:
  struct Sighting {
    uint64_t position, time;
  };

  // A doorbell or a signal is a plain store, which wakes nobody.
  void poll(auto is_done, uint64_t deadline = kForever) {
    for (const uint64_t since = now_ns(); watch_doorbell(), !is_done();) nap(since, deadline);
  }
  void watch_doorbell();
  static void nap(uint64_t since, uint64_t deadline);

  alignas(64) uint64_t doorbell_;
  alignas(64) uint64_t lag_;
  uint64_t rung_ = 0, time_ = 0;
  std::deque<Sighting> sightings_;
  std::atomic<bool> stopping_ = false;
};

}  // namespace bed
