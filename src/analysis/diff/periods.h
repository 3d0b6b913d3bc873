#pragma once

#include <cstdint>
#include <vector>

#include "analysis/periods.h"

namespace furrow::analysis::diff {

// The periods of one name on one thread, in bounded space, as means over parts of the run.
class Periods {
 public:
  enum class Measure : uint8_t {
    kWhole,   // from start to start
    kInside,  // only the part that is inside the range
  };

  // In order of time. A call that starts before the last one is left out.
  void add(uint64_t start_ns, uint64_t end_ns) {
    if (calls_ != 0 && start_ns < last_.start_ns) return;
    append({calls_++, start_ns, inside_ns_});
    inside_ns_ += end_ns - start_ns;
  }

  void merge(const Periods& later);

  [[nodiscard]] uint64_t calls() const { return calls_; }
  [[nodiscard]] uint64_t last_start_ns() const { return last_.start_ns; }
  // The rest need two calls or more.
  [[nodiscard]] double sum_ns(Measure measure = Measure::kWhole) const;
  [[nodiscard]] double mean_ns(Measure measure = Measure::kWhole) const;
  // The mean in each of up to `most` parts of the run, which have about as many periods each.
  [[nodiscard]] std::vector<double> batch_means(size_t most,
                                                Measure measure = Measure::kWhole) const;

 private:
  struct Start {
    void absorb(const Start& /*later*/) {}

    uint64_t index = 0;
    uint64_t start_ns = 0;
    uint64_t inside_ns = 0;  // in all earlier calls
  };

  void append(const Start& start) {
    last_ = start;
    kept_.add(start);
  }

  uint64_t calls_ = 0;
  uint64_t inside_ns_ = 0;
  Start last_;
  ThinnedSeries<Start, 512> kept_;
};

}  // namespace furrow::analysis::diff
