#pragma once

#include <cstdint>
#include <ctime>

#include "common/model/event.h"

namespace furrow::ring {

enum class ClockKind : uint8_t {
  kCounter,  // the CPU's own counter
  kSystem,   // CLOCK_MONOTONIC
};

inline uint64_t to_ns(const timespec& time) {
  return static_cast<uint64_t>(time.tv_sec) * 1'000'000'000 + static_cast<uint64_t>(time.tv_nsec);
}

inline uint64_t read_ns(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return to_ns(now);
}

inline uint64_t monotonic_ns() { return read_ns(CLOCK_MONOTONIC); }

// Not fenced: a fence costs more than the few cycles of skew that it would remove.
inline Ticks read_counter() {
#if defined(__x86_64__)
  return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
  Ticks ticks = 0;
  asm volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
#else
#error "Furrow supports x86-64 and AArch64"
#endif
}

inline Ticks read_clock(ClockKind kind) {
  return kind == ClockKind::kCounter ? read_counter() : monotonic_ns();
}

}  // namespace furrow::ring
