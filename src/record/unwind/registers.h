#pragma once

#include <sys/user.h>

#include <array>
#include <cstdint>
#include <span>

namespace furrow::unwind {

// A general register, by its number in DWARF.
using Register = uint8_t;

constexpr uint32_t bit_of(Register number) { return uint32_t{1} << number; }

#if defined(__x86_64__)
inline constexpr Register kRegisterCount = 16;
inline constexpr Register kFramePointer = 6;
inline constexpr Register kStackPointer = 7;
inline constexpr uint32_t kCalleeSaved = 0xf048;  // rbx, rbp, r12 to r15
#elif defined(__aarch64__)
inline constexpr Register kRegisterCount = 32;
inline constexpr Register kFramePointer = 29;
inline constexpr Register kStackPointer = 31;
inline constexpr uint32_t kCalleeSaved = 0x3ff80000;  // x19 to x29
#endif

// What is known of a thread's registers.
struct Registers {
  // For perf_event_attr::sample_regs_user. `of_perf` takes the values that it selects.
  static uint64_t perf_mask();
  static Registers of_perf(std::span<const uint64_t> values);
  static Registers of_ptrace(const user_regs_struct& all);
  // All that /proc tells of a blocked thread. The arguments of its system call matter in vfork,
  // which keeps its return address in the first.
  static Registers of_blocked(uint64_t pc, uint64_t sp, std::span<const uint64_t> arguments = {});

  void set(Register number, uint64_t value) {
    general[number] = value;
    known |= bit_of(number);
  }

  uint64_t pc = 0;
  uint64_t sp = 0;
  std::array<uint64_t, kRegisterCount> general{};
  uint32_t known = 0;  // a bit for each of `general`
};

// Without the signature that AArch64's pointer authentication puts in its upper bits.
inline uint64_t plain_address(uint64_t return_address) {
#if defined(__aarch64__)
  // XPACLRI, which does nothing on a processor that does not sign.
  asm("mov x30, %0; hint 7; mov %0, x30" : "+r"(return_address) : : "x30");
#endif
  return return_address;
}

}  // namespace furrow::unwind
