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

// What made these ranks late, each by its own share. All causes, if no sample fell on them.
std::map<Cause, uint64_t> causes_of(const Blame& blame, const ByMember& culprits) {
  std::map<Cause, uint64_t> causes;
  for (const auto& [rank, own] : blame.causes_by_rank) {
    if (rank >= culprits.size() || culprits[rank] == 0) continue;
    for (const auto& [cause, ns] : own)
      causes[cause] += rounded(real(culprits[rank]) * ratio(ns, blame.by_rank[rank]));
  }
  return causes.empty() ? blame.causes : causes;
}

std::map<Cause, uint64_t> outside_mpi(std::map<Cause, uint64_t> causes) {
  std::erase_if(causes, [](const auto& entry) { return is_in_mpi(entry.first); });
  return causes;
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
    return {part_of(account, all, outside_mpi(causes)), {}};
  // The late rank's work is booked as such, so it is no cause of the rest if a call is.
  std::map<Cause, uint64_t> others = causes_of(account.blame, rest);
  if (!others.empty() && is_in_mpi(main_cause(others).first))
    std::erase_if(others, [](const auto& entry) { return !is_in_mpi(entry.first); });
  return {part_of(account, work, outside_mpi(causes_of(account.blame, work))),
          part_of(account, rest, others)};
}

bool ExtraWork::do_ranks_take_turns() const {
  const auto& [busiest, most_ns] =
      *std::ranges::max_element(work_, {}, [](const auto& entry) { return entry.second; });
  uint64_t work_ns = 0;  // both are of the other ranks
  uint64_t caused_ns = 0;
  for (const auto& [rank, ns] : work_) {
    if (rank == busiest) continue;
    work_ns += ns;
    caused_ns += rank < caused_.size() ? caused_[rank] : 0;
  }
  return work_ns > most_ns / 10 && ratio(caused_ns, (work_.size() - 1) * work_ns) >= kNearlyAll;
}

}  // namespace furrow::analysis
