#include "analysis/diff/periods.h"

#include <algorithm>

#include "analysis/arithmetic.h"

namespace furrow::analysis::diff {

void Periods::merge(const Periods& later) {
  const auto take = [this](const Start& start) {
    if (start.start_ns < last_.start_ns) return;
    append({calls_ + start.index, start.start_ns, inside_ns_ + start.inside_ns});
  };
  if (later.calls_ == 0) return;
  std::ranges::for_each(later.kept_.points(), take);
  take(later.last_);
  calls_ += later.calls_;
  inside_ns_ += later.inside_ns_;
}

double Periods::sum_ns(Measure measure) const {
  return real(measure == Measure::kWhole ? last_.start_ns - kept_.points()[0].start_ns
                                         : last_.inside_ns);
}

double Periods::mean_ns(Measure measure) const {
  return sum_ns(measure) / real(std::max<uint64_t>(last_.index, 1));
}

std::vector<double> Periods::batch_means(size_t most, Measure measure) const {
  const auto time = measure == Measure::kWhole ? &Start::start_ns : &Start::inside_ns;
  const std::vector<Start>& kept = kept_.points();
  const size_t gaps = kept.size() - 1;
  const size_t batches = std::min(most, gaps);
  std::vector<double> means;
  for (size_t batch = 0; batch < batches; ++batch) {
    const Start& from = kept[gaps * batch / batches];
    const Start& to = batch + 1 == batches ? last_ : kept[gaps * (batch + 1) / batches];
    means.push_back(real(to.*time - from.*time) / real(to.index - from.index));
  }
  return means;
}

}  // namespace furrow::analysis::diff
