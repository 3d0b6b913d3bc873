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
    ++count_;
    total_ += ns;
    min_ = std::min(min_, ns);
    max_ = std::max(max_, ns);
    const size_t at = bucket_of(ns) - first_bucket_;
    if (at < bucket_count_) [[likely]] {
      ++cells_[at];
    } else {
      add_slowly(ns);
    }
  }

  [[nodiscard]] uint64_t count() const { return count_; }
  [[nodiscard]] uint64_t total() const { return total_; }
  [[nodiscard]] uint64_t min() const { return count_ == 0 ? 0 : min_; }
  [[nodiscard]] uint64_t max() const { return max_; }
  [[nodiscard]] uint64_t mean() const { return count_ == 0 ? 0 : (total_ + count_ / 2) / count_; }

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

  uint64_t count_ = 0;
  uint64_t total_ = 0;
  uint64_t min_ = std::numeric_limits<uint64_t>::max();
  uint64_t max_ = 0;
  // While there are no buckets, `cells_` holds the durations themselves. That keeps a million names
  // with one range each small.
  uint32_t first_bucket_ = 0;
  uint32_t bucket_count_ = 0;
  std::vector<uint64_t> cells_;
};

}  // namespace furrow::analysis
