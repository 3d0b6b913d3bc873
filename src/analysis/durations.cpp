#include "analysis/durations.h"

#include <utility>

namespace furrow::analysis {

uint64_t Durations::middle_of(size_t bucket) {
  const size_t shift = std::max<size_t>(bucket >> kPrecisionBits, 1) - 1;
  const uint64_t lowest = static_cast<uint64_t>(bucket - (shift << kPrecisionBits)) << shift;
  return lowest + (uint64_t{1} << shift >> 1);
}

void Durations::add_slowly(uint64_t ns) {
  constexpr size_t kMostKept = 256;
  if (bucket_count_ == 0 && cells_.size() < kMostKept) {
    cells_.push_back(ns);
    return;
  }

  // Whole doublings, so that a slow drift does not come here for every bucket.
  constexpr size_t kDoubling = size_t{1} << kPrecisionBits;
  const size_t first = bucket_of(min_) / kDoubling * kDoubling;
  std::vector<uint64_t> buckets((bucket_of(max_) / kDoubling + 1) * kDoubling - first);
  for (size_t at = 0; at < cells_.size(); ++at) {
    if (bucket_count_ == 0) {
      ++buckets[bucket_of(cells_[at]) - first];
    } else {
      buckets[first_bucket_ + at - first] = cells_[at];
    }
  }
  ++buckets[bucket_of(ns) - first];
  cells_ = std::move(buckets);
  first_bucket_ = static_cast<uint32_t>(first);
  bucket_count_ = static_cast<uint32_t>(cells_.size());
}

uint64_t Durations::percentile(unsigned percent) const {
  if (count_ == 0) return 0;
  const uint64_t rank = std::max<uint64_t>((count_ * percent + 99) / 100, 1);
  if (bucket_count_ == 0) {
    std::vector<uint64_t> sorted = cells_;
    std::ranges::sort(sorted);
    return sorted[rank - 1];
  }
  size_t at = 0;
  for (uint64_t seen = cells_[0]; seen < rank;) seen += cells_[++at];
  return std::clamp(middle_of(first_bucket_ + at), min_, max_);
}

}  // namespace furrow::analysis
