#include "analysis/durations.h"

#include <numeric>
#include <utility>

namespace furrow::analysis {

uint64_t Durations::middle_of(size_t bucket) {
  const size_t shift = std::max<size_t>(bucket >> kPrecisionBits, 1) - 1;
  const uint64_t lowest = static_cast<uint64_t>(bucket - (shift << kPrecisionBits)) << shift;
  return lowest + (uint64_t{1} << shift >> 1);
}

void Durations::add_slowly(uint64_t ns) {
  constexpr size_t kMostKept = 256;
  min_ = std::min(min_, ns);
  max_ = std::max(max_, ns);
  if (covered_ == 0 && cells_.size() < kMostKept) {
    cells_.push_back(ns);
    return;
  }

  // Whole doublings, so that a slow drift seldom moves the buckets.
  constexpr size_t kDoubling = size_t{1} << kPrecisionBits;
  const size_t first = bucket_of(min_) / kDoubling * kDoubling;
  const size_t size = (bucket_of(max_) / kDoubling + 1) * kDoubling - first;
  if (covered_ == 0) {
    for (const uint64_t kept : std::exchange(cells_, std::vector<uint64_t>(size))) {
      ++cells_[bucket_of(kept) - first];
    }
  } else {
    cells_.insert(cells_.begin(), first_bucket_ - first, 0);
    cells_.resize(size);
  }
  ++cells_[bucket_of(ns) - first];
  first_bucket_ = first;
  covered_ = std::max<uint64_t>(max_ - min_ + 1, 1);
}

uint64_t Durations::count() const {
  return covered_ == 0 ? cells_.size() : std::accumulate(cells_.begin(), cells_.end(), uint64_t{0});
}

uint64_t Durations::mean() const { return cells_.empty() ? 0 : (total_ + count() / 2) / count(); }

uint64_t Durations::percentile(unsigned percent) const {
  if (cells_.empty()) return 0;
  const uint64_t rank = std::max<uint64_t>((count() * percent + 99) / 100, 1);
  if (covered_ == 0) {
    std::vector<uint64_t> sorted = cells_;
    std::ranges::sort(sorted);
    return sorted[rank - 1];
  }
  size_t at = 0;
  for (uint64_t seen = cells_[0]; seen < rank;) seen += cells_[++at];
  return std::clamp(middle_of(first_bucket_ + at), min_, max_);
}

}  // namespace furrow::analysis
