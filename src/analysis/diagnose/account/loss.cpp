#include "analysis/diagnose/account/loss.h"

#include <tuple>

namespace furrow::analysis {

void Loss::merge(const Loss& other) {
  thread_ns += other.thread_ns;
  count += other.count;
  consider(other.worst_ns, other.worst);
}

// Ties go to the earliest, so that the order of merging makes no difference.
void Loss::consider(uint64_t ns, const Interval& interval) {
  const auto order = [](uint64_t lost_ns, const Interval& at) {
    return std::tuple(~lost_ns, at.start_ns, at.thread == nullptr ? 0 : at.thread->index,
                      at.end_ns);
  };
  if (order(ns, interval) >= order(worst_ns, worst)) return;
  worst_ns = ns;
  worst = interval;
}

void ByMember::merge(const ByMember& other) {
  if (other.size() > size()) resize(other.size());
  for (size_t member = 0; member < other.size(); ++member) (*this)[member] += other[member];
}

}  // namespace furrow::analysis
