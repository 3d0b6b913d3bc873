// A rank that works longer than another must keep it waiting for the difference, however the two
// communicate, and only a better division of the work can remove that much. Any waiting beyond it
// comes from the order of their calls. Where one of the two is most of it, the other is noise.
#include "analysis/findings/extra_work.h"

namespace furrow::analysis {
namespace {

constexpr double kMost = 0.6;
constexpr double kNearlyAll = 0.85;

// Who is behind the waiting. That is known exactly, unless the late rank was kept waiting itself.
ByMember culprits_of(const WaitAccount& account) {
  const Blame& blame = account.blame;
  const uint64_t sampled_ns = blame.by_rank.sum();
  if (sampled_ns == 0 || 5 * blame.passed_on_ns < sampled_ns) return account.by_late_rank;
  ByMember culprits = blame.by_rank;
  for (uint64_t& ns : culprits) ns = rounded(real(account.loss.thread_ns) * ratio(ns, sampled_ns));
  return culprits;
}

// The part of an account that is the fault of these ranks, for these causes.
WaitAccount part_of(const WaitAccount& whole, const ByMember& culprits,
                    std::map<Cause, uint64_t> causes) {
  const uint64_t ns = culprits.sum();
  const double fraction = ratio(ns, whole.loss.thread_ns);
  uint64_t sampled_ns = 0;
  for (const auto& [cause, cause_ns] : causes) sampled_ns += cause_ns;
  for (auto& [cause, cause_ns] : causes) cause_ns = rounded(real(ns) * ratio(cause_ns, sampled_ns));
  WaitAccount part;
  part.loss = whole.loss;
  part.loss.thread_ns = ns;
  part.loss.count = std::max<uint64_t>(rounded(real(whole.loss.count) * fraction), 1);
  const auto is_culprit = [&](const Moment& late) {
    const size_t rank = late.thread->process->rank.number;
    return rank < culprits.size() && culprits[rank] != 0;
  };
  if (!is_culprit(whole.loss.worst)) {
    Loss sampled;
    for (const auto& [wait, priority] : whole.samples) {
      if (is_culprit(wait.late)) sampled.consider(wait.late.end_ns - wait.late.start_ns, wait.late);
    }
    if (sampled.worst_ns != 0) {
      part.loss.worst = sampled.worst;
      part.loss.worst_ns = std::max(sampled.worst_ns, ns / part.loss.count);
    }
  }
  part.by_late_rank = culprits;
  part.blame = {std::move(causes), culprits,
                rounded(real(ns) * ratio(whole.blame.passed_on_ns, whole.blame.by_rank.sum()))};
  return part;
}

}  // namespace

bool is_in_mpi(const Cause& cause) {
  return !cause.is_before && cause.place != nullptr && is_mpi(cause.place->role);
}

ExtraWork::ExtraWork(const Ledger& ledger) {
  for (const auto& [index, rank] : ledger.job.ranks)
    work_[rank.lead->process->rank.number] += rank.outside_ns();
  std::vector<std::pair<uint64_t, size_t>> least_first;
  least_first.reserve(work_.size());
  for (const auto& [rank, ns] : work_) least_first.emplace_back(ns, rank);
  std::ranges::sort(least_first);
  uint64_t below_ns = 0;
  for (size_t below = 0; below < least_first.size(); ++below) {
    const auto [ns, rank] = least_first[below];
    lead_.add(rank, below * ns - below_ns);
    below_ns += ns;
  }
  mean_ns_ = below_ns / std::max<size_t>(work_.size(), 1);
  for (const auto& [key, account] : ledger.job.waits) caused_.merge(culprits_of(account));
}

double ExtraWork::part_explained(size_t rank) const {
  const auto work = work_.find(rank);
  if (work == work_.end() || work->second <= mean_ns_ || rank >= caused_.size()) return 0;
  return std::min(ratio(lead_[rank], caused_[rank]), 1.0);
}

double ExtraWork::part_booked(size_t rank) const {
  const double part = part_explained(rank);
  if (part >= kMost) return 1;
  return part != 0 && work_.at(rank) >= mean_ns_ + mean_ns_ / 10 ? part : 0;
}

ExtraWork::Parts ExtraWork::divide(const WaitAccount& account) const {
  const auto& causes = account.blame.causes;
  std::map<Cause, uint64_t> own = causes;
  std::erase_if(own, [](const auto& entry) { return is_in_mpi(entry.first); });
  // A rank that starts late has no more work.
  if (!causes.empty()) {
    const Place* place = main_cause(causes).first.place;
    if (place != nullptr && place->role == Role::kJobStart) return {{}, account};
  }
  const ByMember all = culprits_of(account);
  ByMember work = all;
  ByMember rest = all;
  for (size_t rank = 0; rank < all.size(); ++rank) {
    work[rank] = all[rank] == 0 ? 0 : rounded(real(all[rank]) * part_booked(rank));
    rest[rank] -= work[rank];
  }
  if (work.sum() == 0) return {{}, account};
  const bool is_held_up = !causes.empty() && is_in_mpi(main_cause(causes).first);
  if (!is_held_up && ratio(work.sum(), all.sum()) >= kNearlyAll)
    return {part_of(account, all, own), {}};
  // The late rank's work is booked as such, so it is no cause of the rest if a call is.
  std::map<Cause, uint64_t> others = causes;
  if (is_held_up)
    std::erase_if(others, [&](const auto& entry) { return own.contains(entry.first); });
  return {part_of(account, work, own), part_of(account, rest, others)};
}

}  // namespace furrow::analysis
