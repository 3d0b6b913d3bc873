#include "engine.h"

#include <fcntl.h>

#include <algorithm>
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace bed {

void Engine::await_packet(uint64_t position) {
  poll([&] { return rung_ > position; });
  while (sightings_.front().position <= position) sightings_.pop_front();
  time_ = std::max(time_, sightings_.front().time);
}

void Engine::work_for(uint64_t ns) {
  time_ = ns == kForever ? kForever : time_ + ns;
  poll([&] { return now_ns() >= time_; }, time_);
}

void Engine::log(std::string_view what, std::string_view detail, uint64_t start) const {
  static const int file = [] {
    const char* path = std::getenv("SIMULATED_GPU_LOG");
    return path ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644) : -1;
  }();
  if (file < 0) return;
  dprintf(file, "%.*s %.*s %" PRIu64 " %" PRIu64 "\n", static_cast<int>(what.size()), what.data(),
          static_cast<int>(detail.size()), detail.data(), start, time_);
}

void Engine::watch_doorbell() {
  if (stopping_) throw Stopped{};
  const uint64_t position = shared(doorbell_).load() + lag_;
  if (position <= rung_) return;
  rung_ = position;
  sightings_.push_back({position, now_ns()});
}

// The longer nothing has happened, the longer the nap.
void Engine::nap(uint64_t since, uint64_t deadline) {
  constexpr uint64_t kShortestNs = 10'000, kLongestNs = 1'000'000;
  const uint64_t now = now_ns();
  if (now + kShortestNs > deadline) return;
  const uint64_t ns = std::clamp((now - since) / 8, kShortestNs, kLongestNs);
  std::this_thread::sleep_for(std::chrono::nanoseconds(std::min(ns, deadline - now)));
}

}  // namespace bed
