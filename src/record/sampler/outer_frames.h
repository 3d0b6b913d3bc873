#pragma once

#include <algorithm>
#include <vector>

#include "record/unwind/unwinder.h"

namespace furrow::sampler {

// The frames of a thread that lie beyond a sample's copy are read later, from its live stack.
// Mostly they stay for the whole run, and that can wait. This tells when they do not.
class OuterFrames {
 public:
  void note(const unwind::Stack& stack, const unwind::Snapshot& snapshot) {
    if (!stack.outgrew_copy) return;
    const uint64_t end_of_copy = snapshot.registers.sp + snapshot.copy.size();
    latest_.clear();
    for (auto frame = stack.frames.rbegin(); frame != stack.frames.rend(); ++frame) {
      if (frame->sp > end_of_copy) latest_.push_back(frame->address);
    }
    const auto [ours, theirs] = std::ranges::mismatch(latest_, earlier_);
    const bool has_changed = !stack.is_whole || (ours != latest_.end() && theirs != earlier_.end());
    unrest_ = has_changed ? std::min(unrest_ + kChange, 8 * kChange) : std::max(unrest_ - 1, 0);
    earlier_.swap(latest_);
  }

  [[nodiscard]] bool have_changed() const { return unrest_ > 0; }
  // In over one sample of kChange, and more than a few times.
  [[nodiscard]] bool change_often() const { return unrest_ > 4 * kChange; }

 private:
  static constexpr int kChange = 16;

  std::vector<uint64_t> earlier_;  // outermost first
  std::vector<uint64_t> latest_;
  int unrest_ = 0;
};

}  // namespace furrow::sampler
