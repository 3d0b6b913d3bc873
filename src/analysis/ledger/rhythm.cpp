#include "analysis/ledger/rhythm.h"

#include <algorithm>
#include <utility>

namespace furrow::analysis {
namespace {

constexpr size_t kMostPoints = 1024;
constexpr size_t kLongestKept = 32;

}  // namespace

void Rhythm::add_point(const Beat& point) {
  if (point.index < next_point_) {
    points_.back().ns = std::max(points_.back().ns, point.ns);
    return;
  }
  points_.push_back(point);
  next_point_ = point.index + stride_;
  if (points_.size() <= kMostPoints) return;

  stride_ *= 2;
  next_point_ = 0;
  for (const Beat& each : std::exchange(points_, {})) add_point(each);
}

void Rhythm::add_long(const Beat& beat) {
  longest_.push_back(beat);
  if (longest_.size() == 2 * kLongestKept) keep_longest();
}

void Rhythm::keep_longest() {
  std::ranges::sort(longest_, {}, [](const Beat& beat) { return std::pair(~beat.ns, beat.index); });
  if (longest_.size() <= kLongestKept) return;
  longest_.resize(kLongestKept);
  least_of_longest_ = longest_.back().ns;
}

void Rhythm::merge(const Rhythm& later) {
  total_ns_ += later.total_ns_;
  end_ns_ = std::max(end_ns_, later.end_ns_);
  if (later.starts_ == 0) return;

  const uint64_t before = starts_;
  begin(later.first_ns_);
  beats_.merge(later.beats_);
  for (const Beat& point : later.points_)
    add_point({before + point.index, point.start_ns, point.ns});
  for (const Beat& beat : later.longest_) add_long({before + beat.index, beat.start_ns, beat.ns});
  starts_ = before + later.starts_;
  last_ns_ = later.last_ns_;
}

void Rhythm::settle() {
  // A range that fills its beats is the step itself, and then its last end closes the last beat.
  if (starts_ > 1 && end_ns_ > last_ns_ && total_ns_ >= (end_ns_ - first_ns_) / 10 * 9) {
    add({starts_ - 1, last_ns_, end_ns_ - last_ns_});
  }
  beats_.settle();
  keep_longest();
}

}  // namespace furrow::analysis
