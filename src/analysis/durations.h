#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <vector>

namespace furrow::analysis {

// A set of durations: exact count, sum and extremes, and percentiles within 0.8%.
class Durations {
 public:
  void add(uint64_t ns) {
    total_ += ns;
    if (ns - min_ < covered_) [[likely]] {
      ++cells_[bucket_of(ns) - first_bucket_];
    } else {
      add_slowly(ns);
    }
  }

  // Adds up the buckets, which spares `add` a counter.
  [[nodiscard]] uint64_t count() const;
  [[nodiscard]] uint64_t total() const { return total_; }
  [[nodiscard]] uint64_t min() const { return cells_.empty() ? 0 : min_; }
  [[nodiscard]] uint64_t max() const { return max_; }
  [[nodiscard]] uint64_t mean() const;

  // By nearest rank: the least duration that `percent` of them do not exceed.
  [[nodiscard]] uint64_t percentile(unsigned percent) const;

 private:
  static constexpr int kPrecisionBits = 6;  // 64 buckets for each doubling

  static size_t bucket_of(uint64_t ns) {
    const int shift = 63 - std::countl_zero(ns | 1U << kPrecisionBits) - kPrecisionBits;
    return (static_cast<size_t>(shift) << kPrecisionBits) + (ns >> shift);
  }
  static uint64_t middle_of(size_t bucket);

  void add_slowly(uint64_t ns);

  uint64_t total_ = 0;
  uint64_t min_ = std::numeric_limits<uint64_t>::max();
  uint64_t max_ = 0;
  // How many values there are from `min_` to `max_`. While it is 0, `cells_` holds the durations
  // themselves and not buckets, which keeps a million names with one range each small.
  uint64_t covered_ = 0;
  size_t first_bucket_ = 0;
  std::vector<uint64_t> cells_;
};

}  // namespace furrow::analysis
