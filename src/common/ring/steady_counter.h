#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <string_view>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace furrow::ring {

// Whether the CPU's counter ticks evenly, and in step on all CPUs.
inline bool counter_is_steady() {
#if defined(__x86_64__)
  constexpr unsigned kPowerLeaf = 0x80000007;
  constexpr unsigned kInvariantBit = 1 << 8;
  unsigned unused = 0;
  unsigned features = 0;
  if (__get_cpuid(kPowerLeaf, &unused, &unused, &unused, &features) == 0 ||
      (features & kInvariantBit) == 0) {
    return false;
  }
  // The kernel withdraws the counter as a clock source if it finds the CPUs out of step.
  const int file = open("/sys/devices/system/clocksource/clocksource0/available_clocksource",
                        O_RDONLY | O_CLOEXEC);
  if (file < 0) return true;
  std::array<char, 256> sources{' '};
  const bool was_read = read(file, &sources[1], sources.size() - 2) > 0;
  close(file);
  return was_read && std::string_view(sources.data()).find(" tsc ") != std::string_view::npos;
#else
  return true;
#endif
}

}  // namespace furrow::ring
