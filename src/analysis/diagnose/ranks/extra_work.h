// Tells ranks that are late because they have more to do from those that only do it in the wrong
// order.
#pragma once

#include <map>

#include "analysis/diagnose/ranks/job_account.h"

namespace furrow::analysis {

// Whether the late rank was held up in a call, and not at work.
bool is_in_mpi(const Cause& cause);

// The waits at one call site, or a part of them.
struct ExplainedWaits {
  Awaited awaited;
  WaitAccount account;
  Cause call;
  Cause cause;  // the call, if the waits were too small to look into
};

class ExtraWork {
 public:
  ExtraWork() = default;
  explicit ExtraWork(const JobAccount& job);

  // Each wait is in one of these: what extra work accounts for, and the rest.
  std::vector<ExplainedWaits> for_work;
  std::vector<ExplainedWaits> for_order;
  // A process group's are not divided so. They are here if the same ranks are late time after time,
  // and else in the second.
  std::vector<ExplainedWaits> for_stragglers;
  // And this is what is left out of both, since the late ranks were held up.
  Profile held_up;

  // The part of the waiting for this rank that its extra work accounts for.
  [[nodiscard]] double part_explained(size_t rank) const;
  // Whether all the others wait while any one works. There must be a rank.
  [[nodiscard]] bool do_ranks_take_turns() const;
  // Time outside MPI in which it is not held up, by rank.
  [[nodiscard]] const std::map<size_t, uint64_t>& work() const { return work_; }
  [[nodiscard]] uint64_t mean_ns() const { return mean_ns_; }

 private:
  [[nodiscard]] bool has_more_work(size_t rank) const;
  void add_of_group(WaitAccount account, const Cause& call);
  void excuse(std::map<WaitKey, WaitAccount>& waits);
  [[nodiscard]] double part_attributed(size_t rank) const;
  // For work, and for order. Either may be empty.
  [[nodiscard]] std::pair<WaitAccount, WaitAccount> divide(const WaitAccount& account) const;

  std::map<size_t, uint64_t> work_;
  uint64_t mean_ns_ = 0;
  ByMember surplus_;  // of each rank's work over that of each rank with less, summed
  ByMember caused_;   // the waiting that each rank is to blame for
};

}  // namespace furrow::analysis
