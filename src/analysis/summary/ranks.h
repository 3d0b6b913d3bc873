// How the time of each row differs among a job's ranks.
#pragma once

#include <map>
#include <unordered_map>

#include "analysis/summary/summary.h"

namespace furrow::analysis {

// A rank may be several processes, in several streams. Its times are held only until the last of
// them has been read, so memory does not grow with the number of ranks.
class RankTimes {
 public:
  struct Times {
    uint64_t total_ns = 0;
    uint64_t self_ns = 0;
  };
  using Held = std::map<uint32_t, std::unordered_map<Row*, Times>>;

  RankTimes() = default;
  explicit RankTimes(const trace::Trace& trace);

  void add(uint32_t rank, Row& row, Times times);

  // Puts into their rows the ranks that have no process after this one, and none elsewhere.
  void settle_through(size_t process);
  void settle_all();

  [[nodiscard]] const Held& held() const { return held_; }

 private:
  Held::iterator settle(Held::iterator rank);

  std::unordered_map<uint32_t, size_t> last_process_;
  Held held_;
};

// In any order.
void merge_over_ranks(Row& row, const OverRanks& more);

}  // namespace furrow::analysis
