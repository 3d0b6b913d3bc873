#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

namespace furrow::analysis {

// A set of durations: exact count, sum and extremes, and percentiles within 0.8%.
//
// They are kept as they come, and folded into a histogram by the batch. That is quicker than one by
// one. A single duration needs nothing from the heap, which keeps a million names small.
class Durations {
 public:
  void add(uint64_t ns) {
    if (recent_.size() == recent_.capacity()) [[unlikely]] {
      add_to_full(ns);
    } else {
      recent_.push_back(ns);
    }
  }

  // These are for before `settle`.
  void merge(const Durations& other);
  [[nodiscard]] uint64_t total_so_far() const;
  void serialize(auto& archive) { archive(recent_, count_, total_, min_, max_, buckets_); }

  // Call after the last `add`, and before any of the rest.
  void settle();

  [[nodiscard]] uint64_t count() const { return count_; }
  [[nodiscard]] uint64_t total() const { return total_; }
  [[nodiscard]] uint64_t min() const { return count_ == 0 ? 0 : min_; }
  [[nodiscard]] uint64_t max() const { return max_; }
  [[nodiscard]] uint64_t mean() const { return count_ == 0 ? 0 : (total_ + count_ / 2) / count_; }

  // By nearest rank: the least duration that `percent` of them do not exceed.
  [[nodiscard]] uint64_t percentile(unsigned percent) const;

  // Counts in at most so many bins of equal ratio, from `min` + 1 to `max` + 1.
  [[nodiscard]] std::vector<uint64_t> histogram(size_t bins) const;

 private:
  struct Buckets {
    void serialize(auto& archive) { archive(first, counts); }

    size_t first = 0;
    std::vector<uint64_t> counts;
  };

  [[nodiscard]] bool is_single() const { return count_ == 1 && !buckets_; }
  void add_to_full(uint64_t ns);
  void spill_single();
  void sum_recent();
  void fold_recent();

  std::vector<uint64_t> recent_;
  uint64_t count_ = 0;
  uint64_t total_ = 0;
  uint64_t min_ = std::numeric_limits<uint64_t>::max();
  uint64_t max_ = 0;
  std::unique_ptr<Buckets> buckets_;  // null until the first batch is folded
};

}  // namespace furrow::analysis
