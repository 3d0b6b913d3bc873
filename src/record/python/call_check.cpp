#include "record/python/call_check.h"

#include <algorithm>

namespace furrow::python {
namespace {

// How much of each end of a frame may hold the registers that it saved for its caller.
#if defined(__x86_64__)
constexpr uint64_t kSavedAtTop = 56, kSavedAtBottom = 0;
constexpr bool kCallPushesAddress = true;
#else
constexpr uint64_t kSavedAtTop = 96, kSavedAtBottom = 96;
constexpr bool kCallPushesAddress = false;
#endif

// With the caches that follow it.
constexpr uint64_t kLongestInstruction = 24;

uint64_t word_in(const unwind::Snapshot& sample, uint64_t address) {
  if (address < sample.registers.sp) return 0;
  return field({sample.copy.data(), sample.copy.size()}, address - sample.registers.sp);
}

}  // namespace

bool CallCheck::holds(const PythonFrame& caller, std::span<const NativeFrame> frames,
                      const unwind::Snapshot& sample, bool is_exact) {
  const unwind::Frame& loop = *frames[0].frame;
  // Beyond the copy, the unwinder has just found the same frames still there.
  if (loop.end - sample.registers.sp > sample.copy.size()) return true;

  gather(frames, sample);
  const Extent function = {caller.bytecode, caller.code->bytecode.size + 2};
  const Extent instruction = {caller.bytecode + caller.offset, kLongestInstruction};
  const auto has = [&](Extent wanted) {
    return std::ranges::any_of(values_, [&](uint64_t each) { return wanted.holds(each); });
  };
  const auto is_of_other_code = [&](uint64_t each) {
    return !function.holds(each) && codes_.holder_of(each) != 0;
  };
  if (caller.object != 0 && !has({caller.object, 1})) return false;
  // A thread's own copies of other functions' bytecode are not known.
  const bool is_copy = caller.bytecode != caller.code->bytecode.start;
  if (!is_copy && has(is_exact ? instruction : function) &&
      std::ranges::none_of(values_, is_of_other_code))
    return true;
  return has(instruction) && is_unchanged(loop, sample);
}

void CallCheck::gather(std::span<const NativeFrame> frames, const unwind::Snapshot& sample) {
  values_.clear();
  const auto add = [&](uint64_t start, uint64_t end) {
    end = std::min(end, sample.registers.sp + sample.copy.size());
    for (uint64_t at = std::max(start, sample.registers.sp); at < end; at += 8)
      values_.push_back(word_in(sample, at));
  };
  for (const NativeFrame& callee : frames.subspan(1)) {
    const uint64_t sp = callee.frame->sp, end = callee.frame->end;
    add(std::max(sp, end - kSavedAtTop), end);
    add(sp, std::min(end, sp + kSavedAtBottom));
  }
  for (unwind::Register each = 0; each < unwind::kRegisterCount; ++each)
    if ((unwind::kCalleeSaved & unwind::bit_of(each)) != 0)
      values_.push_back(sample.registers.general[each]);
  add(frames[0].frame->sp, frames[0].frame->end - (kCallPushesAddress ? kSavedAtTop : 0));
}

// The loop's frame stays as it is for as long as a call lasts, and so does the return address.
bool CallCheck::is_unchanged(const unwind::Frame& loop, const unwind::Snapshot& sample) {
  const uint64_t start = loop.sp - (kCallPushesAddress ? 8 : 0);
  if (start < sample.registers.sp || start > loop.end) return false;
  present_.resize(loop.end - start);
  return memory_.read(start, present_) == present_.size() &&
         std::ranges::equal(present_,
                            sample.copy.subspan(start - sample.registers.sp, present_.size()));
}

}  // namespace furrow::python
