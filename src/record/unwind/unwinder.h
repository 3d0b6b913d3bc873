#pragma once

#include <span>
#include <vector>

#include "record/unwind/address_space.h"
#include "record/unwind/registers.h"

namespace furrow::unwind {

struct Frame {
  const Module* module = nullptr;  // null for code that is in no file
  // These two are the module's own addresses.
  uint64_t address = 0;   // inside the instruction that runs, or that made the call
  uint64_t function = 0;  // its start by the unwinding table, or 0
  // Its part of the thread's stack.
  uint64_t sp = 0;
  uint64_t end = 0;
};

struct Stack {
  std::vector<Frame> frames;  // innermost first
  bool is_whole = false;      // it reaches the start of the program or of the thread
  // It met code in no known mapping, or ran off the end of the copy.
  bool met_unknown_code = false;
  bool outgrew_copy = false;
};

// A thread at one instant.
struct Snapshot {
  Registers registers;
  std::span<const char> copy{};  // of its stack, from the stack pointer up
  // The thread is stopped or blocked, so its stack is still as it was. Otherwise what lies beyond
  // the copy may have changed since.
  bool is_still = false;
};

// What a thread's earlier stacks have shown. It saves work, and is verified before use.
struct Hints {
  uint64_t top = 0;  // the stack pointer in its root
  // The last long search for a frame pointer.
  uint64_t searched_pc = 0;
  uint64_t searched_sp = 0;
  uint64_t frame_pointer = 0;
};

// One for each thread, since a thread's next stack is mostly like its last.
class Unwinder {
 public:
  // Valid until the next call.
  const Stack& unwind(const Snapshot& snapshot, AddressSpace& space);

 private:
  Stack stack_;
  Hints hints_;
};

// For where no record tells of mappings: whether the stack's modules are still where `space` has
// them, and have not been unloaded for others.
bool is_current(const Stack& stack, AddressSpace& space);

}  // namespace furrow::unwind
