#pragma once

#include <cstdint>
#include <vector>

#include "analysis/durations.h"
#include "analysis/periods.h"

namespace furrow::analysis {

// The periods of one name on one thread, in bounded space: their distribution, their course over
// the run, and the longest.
class PeriodStatistics {
 public:
  static constexpr size_t kLongestKept = 32;

  struct Period {
    void absorb(const Period& later) {
      if (later.ns > ns) ns = later.ns;
    }

    uint64_t index;  // from 0
    uint64_t start_ns;
    uint64_t ns;  // in `points`, that of the longest up to the next point
  };

  void begin(uint64_t ns) {
    if (starts_++ == 0) [[unlikely]] {
      first_ns_ = ns;
    } else {
      add({starts_ - 2, last_ns_, ns - last_ns_});
    }
    last_ns_ = ns;
  }

  void end(uint64_t start_ns, uint64_t end_ns) {
    total_ns_ += end_ns - start_ns;
    end_ns_ = end_ns;
  }

  void merge(const PeriodStatistics& later);
  // Call after the last merge, and before any of the rest.
  void settle();

  [[nodiscard]] uint64_t starts() const { return starts_; }
  [[nodiscard]] uint64_t total_ns() const { return total_ns_; }  // inside the range
  [[nodiscard]] const Durations& durations() const { return durations_; }
  [[nodiscard]] const std::vector<Period>& points() const { return series_.points(); }
  [[nodiscard]] const std::vector<Period>& longest() const { return longest_; }  // longest first

 private:
  void add(const Period& period) {
    durations_.add(period.ns);
    series_.add(period);
    if (period.ns > least_of_longest_) [[unlikely]] {
      add_long(period);
    }
  }

  void add_long(const Period& period);
  void keep_longest();

  uint64_t starts_ = 0;
  uint64_t first_ns_ = 0;
  uint64_t last_ns_ = 0;
  uint64_t end_ns_ = 0;
  uint64_t total_ns_ = 0;
  uint64_t least_of_longest_ = 0;
  Durations durations_;
  ThinnedSeries<Period, 1024> series_;
  std::vector<Period> longest_;
};

}  // namespace furrow::analysis
