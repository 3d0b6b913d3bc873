// The host's clock as the kernel driver reads it, and the GPU's counter.
#pragma once

#include <cstdint>
#include <ctime>

namespace bed {

constexpr uint64_t kNsPerSecond = 1'000'000'000;

inline uint64_t now_ns(clockid_t clock = CLOCK_BOOTTIME) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<uint64_t>(time.tv_sec) * kNsPerSecond + static_cast<uint64_t>(time.tv_nsec);
}

// The counter has a rate and an origin of its own, so that a time left unconverted shows.
constexpr uint64_t kNsPerTick = 10;
constexpr uint64_t kFirstTick = uint64_t{1} << 56;

constexpr uint64_t gpu_ticks(uint64_t ns) { return kFirstTick + ns / kNsPerTick; }

}  // namespace bed
