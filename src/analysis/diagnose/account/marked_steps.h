#pragma once

#include <vector>

#include "analysis/diagnose/account/period_statistics.h"
#include "analysis/range_name.h"

namespace furrow::analysis {

// The steps that a profiler has marked on one thread, in bounded space. Unlike periods, they have
// numbers and ends of their own, and need not follow each other closely.
struct MarkedSteps {
  struct Point {
    void absorb(const Point& later) {
      count += later.count;
      total_ns += later.total_ns;
      max_ns = std::max(max_ns, later.max_ns);
    }

    uint64_t index;  // the first one's number
    uint64_t count;
    uint64_t start_ns;
    uint64_t total_ns;
    uint64_t max_ns;
  };

  void add(const RangeName& of, uint64_t number, uint64_t start_ns, uint64_t end_ns);
  void merge(const MarkedSteps& later);

  const RangeName* name = nullptr;
  Durations durations;
  ThinnedSeries<Point, 1024> series;
  std::vector<PeriodStatistics::Period> longest;  // longest first, each with its number as index

 private:
  void add_long(const PeriodStatistics::Period& step);
};

}  // namespace furrow::analysis
