#pragma once

#include <cstdint>
#include <vector>

#include "analysis/durations.h"

namespace furrow::analysis {

// The times from each start of one range to the next, in bounded space. These are its beats.
class Rhythm {
 public:
  struct Beat {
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

  void merge(const Rhythm& later);
  // Call after the last merge, and before any of the rest.
  void settle();

  [[nodiscard]] uint64_t starts() const { return starts_; }
  [[nodiscard]] uint64_t total_ns() const { return total_ns_; }  // inside the range
  [[nodiscard]] const Durations& beats() const { return beats_; }
  [[nodiscard]] const std::vector<Beat>& points() const { return points_; }
  [[nodiscard]] const std::vector<Beat>& longest() const { return longest_; }  // longest first

 private:
  void add(const Beat& beat) {
    beats_.add(beat.ns);
    if (beat.index >= next_point_) [[unlikely]] {
      add_point(beat);
    } else if (beat.ns > points_.back().ns) {
      points_.back().ns = beat.ns;
    }
    if (beat.ns > least_of_longest_) [[unlikely]] {
      add_long(beat);
    }
  }

  void add_point(const Beat& point);
  void add_long(const Beat& beat);
  void keep_longest();

  uint64_t starts_ = 0;
  uint64_t first_ns_ = 0;
  uint64_t last_ns_ = 0;
  uint64_t end_ns_ = 0;
  uint64_t total_ns_ = 0;
  uint64_t stride_ = 1;
  uint64_t next_point_ = 0;
  uint64_t least_of_longest_ = 0;
  Durations beats_;
  std::vector<Beat> points_;
  std::vector<Beat> longest_;
};

}  // namespace furrow::analysis
