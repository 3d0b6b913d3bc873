#include "analysis/diff/calls.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <tuple>

namespace furrow::analysis::diff {

void Calls::keep(const Call& call) {
  sample_.push_back(call);
  if (sample_.size() == 2 * kSampleSize) thin_out();
}

void Calls::thin_out() {
  if (sample_.size() <= kSampleSize) return;
  std::ranges::nth_element(sample_, sample_.begin() + kSampleSize - 1, {}, [](const Call& call) {
    return std::tuple(lot_of(call.start_ns), call.total_ns, call.self_ns);
  });
  sample_.resize(kSampleSize);
  highest_lot_ = lot_of(sample_.back().start_ns);
}

void Calls::merge(const Calls& other) {
  count_ += other.count_;
  threads_ |= other.threads_;
  self_ = {self_.ns + other.self_.ns, self_.squares + other.self_.squares};
  total_ = {total_.ns + other.total_.ns, total_.squares + other.total_.squares};
  for (const Call& call : other.sample_) {
    if (lot_of(call.start_ns) <= highest_lot_) keep(call);
  }
}

void Calls::settle() {
  thin_out();
  std::ranges::sort(sample_, {}, [](const Call& call) {
    return std::tuple(call.start_ns, call.total_ns, call.self_ns);
  });
}

double Calls::threads() const {
  return ~threads_ == 0 ? std::numeric_limits<double>::infinity() : std::popcount(threads_);
}

}  // namespace furrow::analysis::diff
