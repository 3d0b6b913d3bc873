#include "record/unwind/registers.h"

#include <asm/perf_regs.h>

namespace furrow::unwind {

#if defined(__x86_64__)

uint64_t Registers::perf_mask() {
  constexpr uint64_t kUpToIp = (uint64_t{2} << PERF_REG_X86_IP) - 1;
  return kUpToIp | uint64_t{0xff} << PERF_REG_X86_R8;
}

Registers Registers::of_perf(std::span<const uint64_t> values) {
  if (values.size() <= kRegisterCount) return {};
  Registers registers{.pc = values[PERF_REG_X86_IP], .sp = values[PERF_REG_X86_SP]};
  Register number = 0;
  for (const size_t at : {PERF_REG_X86_AX, PERF_REG_X86_DX, PERF_REG_X86_CX, PERF_REG_X86_BX,
                          PERF_REG_X86_SI, PERF_REG_X86_DI, PERF_REG_X86_BP, PERF_REG_X86_SP})
    registers.set(number++, values[at]);
  for (const uint64_t value : values.subspan(PERF_REG_X86_IP + 1, 8))
    registers.set(number++, value);
  return registers;
}

Registers Registers::of_ptrace(const user_regs_struct& all) {
  return {all.rip,
          all.rsp,
          {all.rax, all.rdx, all.rcx, all.rbx, all.rsi, all.rdi, all.rbp, all.rsp, all.r8, all.r9,
           all.r10, all.r11, all.r12, all.r13, all.r14, all.r15},
          0xffff};
}

constexpr std::array<Register, 6> kArgumentRegisters = {5, 4, 1, 10, 8, 9};

#elif defined(__aarch64__)

uint64_t Registers::perf_mask() { return (uint64_t{2} << PERF_REG_ARM64_PC) - 1; }

Registers Registers::of_perf(std::span<const uint64_t> values) {
  if (values.size() <= kRegisterCount) return {};
  Registers registers{.pc = values[PERF_REG_ARM64_PC], .sp = values[PERF_REG_ARM64_SP]};
  for (Register number = 0; number < kRegisterCount; ++number)
    registers.set(number, values[number]);
  return registers;
}

Registers Registers::of_ptrace(const user_regs_struct& all) {
  Registers registers{.pc = all.pc, .sp = all.sp};
  for (Register number = 0; number < kStackPointer; ++number)
    registers.set(number, all.regs[number]);
  return registers;
}

constexpr std::array<Register, 6> kArgumentRegisters = {0, 1, 2, 3, 4, 5};

#endif

Registers Registers::of_blocked(uint64_t pc, uint64_t sp, std::span<const uint64_t> arguments) {
  Registers registers{.pc = pc, .sp = sp};
  for (size_t at = 0; at < arguments.size() && at < kArgumentRegisters.size(); ++at)
    registers.set(kArgumentRegisters[at], arguments[at]);
  return registers;
}

}  // namespace furrow::unwind
