#include "analysis/durations.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

namespace furrow::analysis {
namespace {

constexpr size_t kBatch = 128;
constexpr int kPrecisionBits = 6;  // 64 buckets for each doubling
constexpr int kDroppedBits = std::numeric_limits<double>::digits - 1 - kPrecisionBits;

// The top bits of a double are a logarithmic scale. Adding 1 keeps the bucket of 0 near the others.
size_t bucket_of(uint64_t ns) {
  return std::bit_cast<uint64_t>(static_cast<double>(ns) + 1) >> kDroppedBits;
}

double middle_of(size_t bucket) {
  return std::bit_cast<double>((2 * bucket + 1) << (kDroppedBits - 1)) - 1;
}

}  // namespace

[[gnu::noinline]] void Durations::add_to_full(uint64_t ns) {
  if (count_ == 0 && recent_.empty()) {
    count_ = 1;
    total_ = min_ = max_ = ns;
    return;
  }
  spill_single();
  if (recent_.size() >= kBatch) fold_recent();
  recent_.reserve(std::bit_ceil(recent_.size() + 1));  // also after loading, it is full at kBatch
  recent_.push_back(ns);
}

void Durations::spill_single() {
  if (!is_single()) return;
  count_ = 0;
  recent_.reserve(2);
  recent_.push_back(std::exchange(total_, 0));
}

void Durations::merge(const Durations& other) {
  for (const uint64_t ns : other.recent_) add(ns);
  if (other.is_single()) add(other.total_);
  if (!other.buckets_) return;
  spill_single();
  count_ += other.count_;
  total_ += other.total_;
  min_ = std::min(min_, other.min_);
  max_ = std::max(max_, other.max_);
  fold_recent();  // which widens the buckets to the new extremes
  size_t at = other.buckets_->first - buckets_->first;
  for (const uint64_t count : other.buckets_->counts) buckets_->counts[at++] += count;
}

uint64_t Durations::total_so_far() const {
  return std::accumulate(recent_.begin(), recent_.end(), total_);
}

void Durations::settle() {
  if (buckets_) {
    fold_recent();
    return;
  }
  sum_recent();
  std::ranges::sort(recent_);
}

void Durations::sum_recent() {
  uint64_t total = total_;
  uint64_t min = min_;
  uint64_t max = max_;
  for (const uint64_t ns : recent_) {
    total += ns;
    min = std::min(min, ns);
    max = std::max(max, ns);
  }
  count_ += recent_.size();
  total_ = total;
  min_ = min;
  max_ = max;
}

void Durations::fold_recent() {
  sum_recent();
  const size_t first = bucket_of(min_);
  if (!buckets_) buckets_ = std::make_unique<Buckets>(Buckets{first, {}});
  std::vector<uint64_t>& counts = buckets_->counts;
  counts.insert(counts.begin(), std::exchange(buckets_->first, first) - first, 0);
  counts.resize(bucket_of(max_) - first + 1);

  // Two loops: a store to an address that is slow to work out holds up every load after it, on
  // CPUs that are set not to guess.
  for (uint64_t& value : recent_) value = bucket_of(value) - first;
  for (const uint64_t bucket : recent_) ++counts[bucket];
  recent_.clear();
}

uint64_t Durations::percentile(unsigned percent) const {
  if (count_ <= 1) return total_;
  const uint64_t rank = std::max<uint64_t>((count_ * percent + 99) / 100, 1);
  if (!buckets_) return recent_[rank - 1];
  const std::vector<uint64_t>& counts = buckets_->counts;
  size_t at = 0;
  for (uint64_t seen = counts[0]; seen < rank;) seen += counts[++at];
  const double middle = middle_of(buckets_->first + at);
  if (middle >= static_cast<double>(max_)) return max_;
  return std::max(static_cast<uint64_t>(middle), min_);
}

std::vector<uint64_t> Durations::histogram(size_t bins) const {
  if (count_ == 0) return {};
  if (count_ == 1) return {1};
  // Bins that are narrower than buckets would show gaps where there are none.
  bins = std::clamp<size_t>(bucket_of(max_) - bucket_of(min_), 1, bins);
  std::vector<uint64_t> counts(bins);
  const double least = static_cast<double>(min_) + 1;
  const double width = std::log((static_cast<double>(max_) + 1) / least);
  const auto bin_of = [&](double ns) -> uint64_t& {
    const double fraction = width > 0 ? std::max(std::log((ns + 1) / least) / width, 0.0) : 0;
    return counts[std::min(static_cast<size_t>(fraction * static_cast<double>(bins)), bins - 1)];
  };
  for (const uint64_t ns : recent_) ++bin_of(static_cast<double>(ns));
  for (size_t at = 0; buckets_ && at < buckets_->counts.size(); ++at) {
    if (const uint64_t count = buckets_->counts[at])
      bin_of(middle_of(buckets_->first + at)) += count;
  }
  return counts;
}

}  // namespace furrow::analysis
