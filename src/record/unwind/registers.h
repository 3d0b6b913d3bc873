#pragma once

#include <sys/user.h>

#include <cstdint>
#include <span>

namespace furrow::unwind {

// What is known of a thread's registers.
struct Registers {
  // For perf_event_attr::sample_regs_user. `of_perf` takes the values that it selects.
  static uint64_t perf_mask();
  static Registers of_perf(std::span<const uint64_t> values);
  static Registers of_ptrace(const user_regs_struct& all);
  // All that /proc tells of a blocked thread.
  static Registers of_blocked(uint64_t pc, uint64_t sp);

  uint64_t pc = 0;
  uint64_t sp = 0;
};

}  // namespace furrow::unwind
