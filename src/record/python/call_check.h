#pragma once

#include "record/python/native_frames.h"
#include "record/python/walker.h"

namespace furrow::python {

// Tells whether a Python frame, which was read after a sample, made the sample's native calls.
//
// During a call the evaluation loop has to keep the address of its next instruction: in its frame,
// or in a register that a callee has saved or left alone. But its frame also has such addresses
// that are left from earlier calls.
class CallCheck {
 public:
  CallCheck(const unwind::Memory& memory, const Codes& codes) : memory_(memory), codes_(codes) {}

  // The frames are the loop's, and those inside it. `is_exact` asks whether the caller is still at
  // the same instruction, and not only in the same function.
  bool holds(const PythonFrame& caller, std::span<const NativeFrame> frames,
             const unwind::Snapshot& sample, bool is_exact);

 private:
  void gather(std::span<const NativeFrame> frames, const unwind::Snapshot& sample);
  bool is_unchanged(const unwind::Frame& loop, const unwind::Snapshot& sample);

  const unwind::Memory& memory_;
  const Codes& codes_;
  std::vector<uint64_t> values_;
  std::vector<char> present_;
};

}  // namespace furrow::python
