// Joins a thread's samples to the ranges that it was in.
//
// A sample lies in the ranges that were open when it was taken. Only a long wait is shared out by
// its overlap with each, since a short one may stand for several that lay anywhere before it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "trace/format/label.h"
#include "trace/read/samples.h"

namespace furrow::analysis {

// One process's samples, which are held in memory while its ranges stream past.
class SamplesInRanges {
 public:
  using Choose = std::function<bool(const trace::Label& range)>;
  // `sample` is a place in `samples()`, and `part` is that of its extent which lies in the range.
  using Meet = std::function<void(const trace::Label& range, size_t sample, trace::Window part)>;

  SamplesInRanges(const trace::Trace& trace, const trace::Process& sampled);

  // All that `read_samples` gives, in its order.
  [[nodiscard]] const std::vector<trace::Sample>& samples() const { return samples_; }

  // The time over which a sample's weight is spread: an instant, unless it is a long wait.
  [[nodiscard]] trace::Window extent_of(size_t sample) const {
    return {starts_ns_[sample], samples_[sample].time_ns};
  }

  // Calls `meet` for each chosen range and each sample in it. Of nested ranges, the inner come
  // first. A start/stop range has the samples of the thread that started it.
  void join(const Choose& choose, const Meet& meet) const;

 private:
  const trace::Trace& trace_;
  const trace::Process& sampled_;
  std::vector<trace::Sample> samples_;
  std::vector<uint64_t> starts_ns_;
};

// As `read_samples`, but only what lies in ranges whose names match a pattern, and that only once.
void read_samples_inside(const trace::Trace& trace, const trace::Process& sampled,
                         const std::vector<std::string>& patterns,
                         const std::function<void(const trace::Sample&)>& take);

}  // namespace furrow::analysis
