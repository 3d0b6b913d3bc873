// What a thread waits for.
#pragma once

#include <sys/types.h>

#include <array>
#include <span>

#include "record/symbols/module_symbols.h"
#include "record/unwind/memory.h"

namespace furrow::sampler {

struct SystemCall {
  long number = -1;  // -1 for a thread that is blocked outside any, as by a page fault
  std::array<uint64_t, 6> args{};
};

// By the call that it is blocked in.
trace::ThreadState state_in_call(pid_t pid, const SystemCall& call, const unwind::Memory& memory);

// Whether a stop inside it could change its result in a way that no tracer can mend.
bool is_fragile(const SystemCall& call);

// What its native stack, innermost first, makes of that or of kRunning: a futex is a lock or a
// condition, and running may be spinning.
trace::ThreadState state_in_stack(trace::ThreadState state,
                                  std::span<const symbols::Code* const> stack);

}  // namespace furrow::sampler
