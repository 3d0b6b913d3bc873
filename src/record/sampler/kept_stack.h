#pragma once

#include <algorithm>
#include <vector>

#include "record/sampler/raw_batch.h"

namespace furrow::sampler {

// A stack that outlasts batches. The next one mostly has the same outer frames, which then need not
// be looked up again.
class KeptStack {
 public:
  // Outermost first. `frames` is left with anything.
  void take(std::vector<RawFrame>& frames) {
    const auto same = std::ranges::mismatch(frames_, frames).in1 - frames_.begin();
    numbers_.resize(std::min(numbers_.size(), static_cast<size_t>(same)));
    frames_.swap(frames);
  }

  [[nodiscard]] bool is(const std::vector<RawFrame>& frames) const { return frames_ == frames; }

  uint32_t number_in(RawBatch& batch) {
    if (std::exchange(batch_, batch.number) != batch.number) numbers_.clear();
    while (numbers_.size() < frames_.size()) {
      const uint32_t callers = numbers_.empty() ? 0 : numbers_.back();
      numbers_.push_back(batch.stack_of(callers, frames_[numbers_.size()]));
    }
    return numbers_.empty() ? 0 : numbers_.back();
  }

  void forget(const unwind::Module& module) {
    if (std::ranges::count(frames_, &module, &RawFrame::module) != 0) *this = {};
  }

 private:
  std::vector<RawFrame> frames_;
  std::vector<uint32_t> numbers_;  // of each of its parts
  uint64_t batch_ = 0;
};

}  // namespace furrow::sampler
