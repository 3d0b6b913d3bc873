#include "analysis/diff/periods.h"

#include <algorithm>
#include <utility>

namespace furrow::analysis::diff {

void Periods::keep(const Start& start) {
  constexpr size_t kMostKept = 512;
  kept_.push_back(start);
  if (kept_.size() > kMostKept) {
    stride_ *= 2;
    for (const Start& each : std::exchange(kept_, {})) {
      if (kept_.empty() || each.index >= kept_.back().index + stride_) kept_.push_back(each);
    }
  }
  next_kept_ = kept_.back().index + stride_;
}

void Periods::merge(const Periods& later) {
  const auto take = [this](const Start& start) {
    if (start.start_ns < last_.start_ns) return;
    append({calls_ + start.index, start.start_ns, inside_ns_ + start.inside_ns});
  };
  if (later.calls_ == 0) return;
  std::ranges::for_each(later.kept_, take);
  take(later.last_);
  calls_ += later.calls_;
  inside_ns_ += later.inside_ns_;
}

double Periods::sum_ns(Measure measure) const {
  return static_cast<double>(measure == Measure::kWhole ? last_.start_ns - kept_[0].start_ns
                                                        : last_.inside_ns);
}

double Periods::mean_ns(Measure measure) const {
  return sum_ns(measure) / static_cast<double>(std::max<uint64_t>(last_.index, 1));
}

std::vector<double> Periods::batch_means(size_t most, Measure measure) const {
  const auto time = measure == Measure::kWhole ? &Start::start_ns : &Start::inside_ns;
  const size_t gaps = kept_.size() - 1;
  const size_t batches = std::min(most, gaps);
  std::vector<double> means;
  for (size_t batch = 0; batch < batches; ++batch) {
    const Start& from = kept_[gaps * batch / batches];
    const Start& to = batch + 1 == batches ? last_ : kept_[gaps * (batch + 1) / batches];
    means.push_back(static_cast<double>(to.*time - from.*time) /
                    static_cast<double>(to.index - from.index));
  }
  return means;
}

}  // namespace furrow::analysis::diff
