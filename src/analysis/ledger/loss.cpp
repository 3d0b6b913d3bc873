#include "analysis/ledger/loss.h"

#include <numeric>
#include <tuple>

namespace furrow::analysis {

void Loss::merge(const Loss& other) {
  thread_ns += other.thread_ns;
  count += other.count;
  consider(other.worst_ns, other.worst);
}

// Ties go to the earliest, so that the order of merging makes no difference.
void Loss::consider(uint64_t ns, const Moment& moment) {
  const auto order = [](uint64_t lost_ns, const Moment& at) {
    return std::tuple(~lost_ns, at.start_ns, at.thread == nullptr ? 0 : at.thread->index,
                      at.end_ns);
  };
  if (order(ns, moment) >= order(worst_ns, worst)) return;
  worst_ns = ns;
  worst = moment;
}

void ByMember::merge(const ByMember& other) {
  if (other.size() > size()) resize(other.size());
  for (size_t member = 0; member < other.size(); ++member) (*this)[member] += other[member];
}

uint64_t ByMember::sum() const { return std::accumulate(begin(), end(), uint64_t{0}); }

}  // namespace furrow::analysis
