#include "analysis/durations.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace furrow::analysis {
namespace {

constexpr size_t kBatch = 128;
constexpr int kPrecisionBits = 6;  // 64 buckets for each doubling
constexpr int kDroppedBits = std::numeric_limits<double>::digits - 1 - kPrecisionBits;

// The top bits of a double are just such a scale. The 1 keeps 0 next to its neighbours.
size_t bucket_of(uint64_t ns) {
  return std::bit_cast<uint64_t>(static_cast<double>(ns) + 1) >> kDroppedBits;
}

double middle_of(size_t bucket) {
  return std::bit_cast<double>((2 * bucket + 1) << (kDroppedBits - 1)) - 1;
}

}  // namespace

void Durations::make_room() {
  if (recent_.size() >= kBatch) fold_recent();
}

void Durations::merge(const Durations& other) {
  for (const uint64_t ns : other.recent_) add(ns);
  if (other.buckets_.empty()) return;
  count_ += other.count_;
  total_ += other.total_;
  min_ = std::min(min_, other.min_);
  max_ = std::max(max_, other.max_);
  fold_recent();  // which widens the buckets to the new extremes
  for (size_t at = 0; at < other.buckets_.size(); ++at) {
    buckets_[other.first_bucket_ - first_bucket_ + at] += other.buckets_[at];
  }
}

void Durations::settle() {
  if (!buckets_.empty()) {
    fold_recent();
    return;
  }
  tally_recent();
  std::ranges::sort(recent_);
}

void Durations::tally_recent() {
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
  tally_recent();
  const size_t first = bucket_of(min_);
  if (!buckets_.empty()) buckets_.insert(buckets_.begin(), first_bucket_ - first, 0);
  buckets_.resize(bucket_of(max_) - first + 1);
  first_bucket_ = first;

  // Two loops: a store to an address that is slow to work out holds up every load after it, on
  // CPUs that are set not to guess.
  for (uint64_t& value : recent_) value = bucket_of(value) - first;
  for (const uint64_t bucket : recent_) ++buckets_[bucket];
  recent_.clear();
}

uint64_t Durations::percentile(unsigned percent) const {
  if (count_ == 0) return 0;
  const uint64_t rank = std::max<uint64_t>((count_ * percent + 99) / 100, 1);
  if (buckets_.empty()) return recent_[rank - 1];
  size_t at = 0;
  for (uint64_t seen = buckets_[0]; seen < rank;) seen += buckets_[++at];
  const double middle = middle_of(first_bucket_ + at);
  if (middle >= static_cast<double>(max_)) return max_;
  return std::max(static_cast<uint64_t>(middle), min_);
}

std::vector<uint64_t> Durations::histogram(size_t bins) const {
  if (count_ == 0) return {};
  // Bins that are narrower than buckets would show gaps where there are none.
  bins = std::clamp<size_t>(bucket_of(max_) - bucket_of(min_), 1, bins);
  std::vector<uint64_t> counts(bins);
  const double least = static_cast<double>(min_) + 1;
  const double width = std::log((static_cast<double>(max_) + 1) / least);
  const auto bin_of = [&](double ns) -> uint64_t& {
    const double place = width > 0 ? std::max(std::log((ns + 1) / least) / width, 0.0) : 0;
    return counts[std::min(static_cast<size_t>(place * static_cast<double>(bins)), bins - 1)];
  };
  for (const uint64_t ns : recent_) ++bin_of(static_cast<double>(ns));
  for (size_t at = 0; at < buckets_.size(); ++at) {
    if (buckets_[at] != 0) bin_of(middle_of(first_bucket_ + at)) += buckets_[at];
  }
  return counts;
}

}  // namespace furrow::analysis
