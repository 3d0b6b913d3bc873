#include "analysis/diff/calls.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <tuple>

namespace furrow::analysis::diff {

void Calls::keep(const Call& call) {
  if (only_.total_ns == kNoCall) {
    only_ = call;
    return;
  }
  if (!several_) several_ = std::make_unique<std::vector<Call>>(1, only_);
  several_->push_back(call);
  if (several_->size() == 2 * kSampleSize) thin_out();
}

void Calls::thin_out() {
  std::vector<Call>& calls = *several_;
  if (calls.size() <= kSampleSize) return;
  std::ranges::nth_element(calls, calls.begin() + kSampleSize - 1, {}, [](const Call& call) {
    return std::tuple(hash_of(call.start_ns), call.total_ns, call.self_ns);
  });
  calls.resize(kSampleSize);
  highest_hash_ = hash_of(calls.back().start_ns);
}

void Calls::merge(const Calls& other) {
  count_ += other.count_;
  threads_ |= other.threads_;
  self_ = {self_.ns + other.self_.ns, self_.squares + other.self_.squares};
  total_ = {total_.ns + other.total_.ns, total_.squares + other.total_.squares};
  for (const Call& call : other.sample()) {
    if (hash_of(call.start_ns) <= highest_hash_) keep(call);
  }
}

void Calls::settle() {
  if (!several_) return;
  thin_out();
  std::ranges::sort(*several_, {}, [](const Call& call) {
    return std::tuple(call.start_ns, call.total_ns, call.self_ns);
  });
}

std::span<const Calls::Call> Calls::sample() const {
  if (several_) return *several_;
  return {&only_, only_.total_ns == kNoCall ? 0U : 1U};
}

double Calls::threads() const {
  return ~threads_ == 0 ? std::numeric_limits<double>::infinity() : std::popcount(threads_);
}

}  // namespace furrow::analysis::diff
