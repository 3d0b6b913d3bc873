// Tells ranks that are late because they have more to do from those that only do it in the wrong
// order.
#pragma once

#include <map>

#include "analysis/ledger/ledger.h"

namespace furrow::analysis {

// Whether the late rank was held up in a call, and not at work.
bool is_in_mpi(const Cause& cause);

class ExtraWork {
 public:
  explicit ExtraWork(const Ledger& ledger);

  // The waiting that extra work accounts for, and the rest. One of them may have none.
  struct Parts {
    WaitAccount work;
    WaitAccount rest;
  };
  [[nodiscard]] Parts divide(const WaitAccount& account) const;
  // The part of the waiting for this rank that its extra work accounts for.
  [[nodiscard]] double part_explained(size_t rank) const;
  // Whether all the others wait while any one works. There must be a rank.
  [[nodiscard]] bool do_ranks_take_turns() const;
  // Time outside MPI, by rank.
  [[nodiscard]] const std::map<size_t, uint64_t>& work() const { return work_; }
  [[nodiscard]] uint64_t mean_ns() const { return mean_ns_; }

 private:
  [[nodiscard]] double part_booked(size_t rank) const;

  std::map<size_t, uint64_t> work_;
  uint64_t mean_ns_ = 0;
  ByMember lead_;    // of each rank's work over that of each rank with less, summed
  ByMember caused_;  // waiting
};

}  // namespace furrow::analysis
