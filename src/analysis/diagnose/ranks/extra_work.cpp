// A rank that works longer than another must keep it waiting for the difference, however the two
// communicate, and only a better division of the work can remove that much. Any waiting beyond it
// comes from the order of their calls. Where one of the two is most of it, the other is noise.
#include "analysis/diagnose/ranks/extra_work.h"

#include "analysis/diagnose/findings/findings.h"

namespace furrow::analysis {
namespace {

constexpr double kMost = 0.6;
constexpr double kNearlyAll = 0.85;

// Who is behind the waiting. That is known exactly, unless the late rank was kept waiting itself.
ByMember blamed_ranks(const WaitAccount& account) {
  const Blame& blame = account.blame;
  const uint64_t sampled_ns = blame.by_rank.sum();
  if (sampled_ns == 0 || 5 * blame.passed_on_ns < sampled_ns) return account.by_late_rank;
  ByMember blamed = blame.by_rank;
  for (uint64_t& ns : blamed) ns = rounded(real(account.loss.thread_ns) * ratio(ns, sampled_ns));
  return blamed;
}

// What made these ranks late, each by its own share. All causes, if no sample fell on them.
std::map<Cause, uint64_t> causes_of(const Blame& blame, const ByMember& blamed) {
  std::map<Cause, uint64_t> causes;
  for (const auto& [rank, own] : blame.causes_by_rank) {
    if (rank >= blamed.size() || blamed[rank] == 0) continue;
    for (const auto& [cause, ns] : own)
      causes[cause] += rounded(real(blamed[rank]) * ratio(ns, blame.by_rank[rank]));
  }
  return causes.empty() ? blame.causes : causes;
}

std::map<Cause, uint64_t> outside_mpi(std::map<Cause, uint64_t> causes) {
  std::erase_if(causes, [](const auto& entry) { return is_in_mpi(entry.first); });
  return causes;
}

// The part of an account that is the fault of these ranks, for these causes.
WaitAccount part_of(const WaitAccount& whole, const ByMember& blamed,
                    std::map<Cause, uint64_t> causes) {
  const uint64_t ns = blamed.sum();
  const double fraction = ratio(ns, whole.loss.thread_ns);
  const uint64_t sampled_ns = sum_of_values(causes);
  for (auto& [cause, cause_ns] : causes) cause_ns = rounded(real(ns) * ratio(cause_ns, sampled_ns));
  WaitAccount part;
  part.loss = whole.loss;
  part.loss.thread_ns = ns;
  part.loss.count = std::max<uint64_t>(rounded(real(whole.loss.count) * fraction), 1);
  const auto is_blamed = [&](const Interval& late) {
    const size_t rank = late.thread->process->rank.number;
    return rank < blamed.size() && blamed[rank] != 0;
  };
  if (!is_blamed(whole.loss.worst)) {
    Loss sampled;
    for (const auto& [wait, priority] : whole.samples) {
      if (is_blamed(wait.late)) sampled.consider(wait.late.end_ns - wait.late.start_ns, wait.late);
    }
    if (sampled.worst_ns != 0) {
      part.loss.worst = sampled.worst;
      part.loss.worst_ns = std::max(sampled.worst_ns, ns / part.loss.count);
    }
  }
  part.by_late_rank = blamed;
  part.blame = {std::move(causes), blamed,
                rounded(real(ns) * ratio(whole.blame.passed_on_ns, whole.blame.by_rank.sum()))};
  part.blame.of_late = whole.blame.of_late;
  part.blame.of_waiters = whole.blame.of_waiters;
  return part;
}

bool is_job_start(const Cause& cause) {
  return cause.name != nullptr && cause.name->role == Role::kJobStart;
}

void add_explained(std::vector<ExplainedWaits>& all, ExplainedWaits waits) {
  const auto& causes = waits.account.blame.causes;
  if (!causes.empty()) waits.cause = largest_entry(causes).first;
  // That ranks start at different times is the launcher's doing.
  if (waits.account.loss.thread_ns != 0 && !is_job_start(waits.cause))
    all.push_back(std::move(waits));
}

}  // namespace

bool is_in_mpi(const Cause& cause) {
  return !cause.is_before && cause.name != nullptr && is_mpi(cause.name->role);
}

ExtraWork::ExtraWork(const JobAccount& job) {
  for (const auto& [index, rank] : job.ranks)
    work_[rank.main_thread->process->rank.number] += rank.outside_ns() - rank.held_up_ns;
  std::vector<std::pair<uint64_t, size_t>> least_first;
  least_first.reserve(work_.size());
  for (const auto& [rank, ns] : work_) least_first.emplace_back(ns, rank);
  std::ranges::sort(least_first);
  uint64_t below_ns = 0;
  for (size_t below = 0; below < least_first.size(); ++below) {
    const auto [ns, rank] = least_first[below];
    surplus_.add(rank, below * ns - below_ns);
    below_ns += ns;
  }
  mean_ns_ = below_ns / std::max<size_t>(work_.size(), 1);
  std::map<WaitKey, WaitAccount> waits = job.waits;
  // A rank that waits for its own input is a straggler like any other.
  for (auto& [key, account] : waits) {
    if (key.first != Awaited::kGroup) continue;
    account.blame.held_up =
        account.blame.held_up.only([](ThreadState state) { return state == ThreadState::kReady; });
  }
  excuse(waits);
  for (const auto& [key, account] : waits) caused_.merge(blamed_ranks(account));

  for (const auto& [key, account] : waits) {
    const auto site = job.sites.find(key.second);
    if (site == job.sites.end()) continue;
    const Cause call{site->second.first, site->second.second};
    if (key.first == Awaited::kGroup) {
      add_of_group(account, call);
      continue;
    }
    auto [of_work, of_order] = divide(account);
    add_explained(for_work, {key.first, std::move(of_work), call, call});
    add_explained(for_order, {key.first, std::move(of_order), call, call});
  }
}

// One long wait, as for a rank that took longer to warm up, makes no straggler and hides none.
void ExtraWork::add_of_group(WaitAccount account, const Cause& call) {
  constexpr uint64_t kLeastWaits = 4;
  ByMember usual = account.by_late_rank;
  const size_t once = account.loss.worst.thread->process->rank.number;
  usual[once] = saturating_sub(usual[once], account.loss.worst_ns);
  const std::vector<size_t> late = usual_stragglers(usual, work_.size());
  if (late.empty() || account.loss.count < kLeastWaits ||
      ratio(usual.sum(), account.by_late_rank.sum()) < 1 - kMost) {
    return add_explained(for_order, {Awaited::kCollective, std::move(account), call, call});
  }
  if (std::ranges::count(late, once) == 0)
    account = part_of(account, usual, causes_of(account.blame, usual));
  add_explained(for_stragglers, {Awaited::kGroup, std::move(account), call, call});
}

bool ExtraWork::has_more_work(size_t rank) const {
  const auto work = work_.find(rank);
  return work != work_.end() && work->second >= mean_ns_ + mean_ns_ / 10;
}

// However much a rank is held up, the waiting that its extra work must cause is left.
void ExtraWork::excuse(std::map<WaitKey, WaitAccount>& waits) {
  const auto part_held_up = [](const WaitAccount& account) {
    return std::min(ratio(account.blame.held_up.ns(), account.blame.by_rank.sum()), 1.0);
  };
  ByMember caused;
  ByMember excusable;
  for (const auto& [key, account] : waits) {
    const ByMember blamed = blamed_ranks(account);
    const double part = part_held_up(account);
    caused.merge(blamed);
    for (size_t rank = 0; rank < blamed.size(); ++rank)
      excusable.add(rank, rounded(real(blamed[rank]) * part));
  }
  for (auto& [key, account] : waits) {
    const double part = part_held_up(account);
    if (part == 0) continue;
    ByMember left = blamed_ranks(account);
    for (size_t rank = 0; rank < left.size(); ++rank) {
      const uint64_t most_ns =
          saturating_sub(caused[rank], has_more_work(rank) ? surplus_[rank] : 0);
      left[rank] -=
          rounded(real(left[rank]) * part * std::min(ratio(most_ns, excusable[rank]), 1.0));
    }
    held_up.merge(
        account.blame.held_up.scaled_to(saturating_sub(account.loss.thread_ns, left.sum())));
    account.loss.thread_ns = left.sum();
    account.by_late_rank = std::move(left);
  }
}

double ExtraWork::part_explained(size_t rank) const {
  const auto work = work_.find(rank);
  if (work == work_.end() || work->second <= mean_ns_ || rank >= caused_.size()) return 0;
  return std::min(ratio(surplus_[rank], caused_[rank]), 1.0);
}

double ExtraWork::part_attributed(size_t rank) const {
  const double part = part_explained(rank);
  if (part >= kMost) return 1;
  return part != 0 && has_more_work(rank) ? part : 0;
}

std::pair<WaitAccount, WaitAccount> ExtraWork::divide(const WaitAccount& account) const {
  const auto& causes = account.blame.causes;
  // A rank that starts late has no more work.
  if (!causes.empty() && is_job_start(largest_entry(causes).first)) return {{}, account};
  const ByMember all = blamed_ranks(account);
  ByMember work = all;
  ByMember rest = all;
  for (size_t rank = 0; rank < all.size(); ++rank) {
    work[rank] = all[rank] == 0 ? 0 : rounded(real(all[rank]) * part_attributed(rank));
    rest[rank] -= work[rank];
  }
  if (work.sum() == 0) return {{}, account};
  const bool is_held_up = !causes.empty() && is_in_mpi(largest_entry(causes).first);
  if (!is_held_up && ratio(work.sum(), all.sum()) >= kNearlyAll)
    return {part_of(account, all, outside_mpi(causes)), {}};
  // The late rank's work is counted as such, so it is no cause of the rest if a call is.
  std::map<Cause, uint64_t> others = causes_of(account.blame, rest);
  if (!others.empty() && is_in_mpi(largest_entry(others).first))
    std::erase_if(others, [](const auto& entry) { return !is_in_mpi(entry.first); });
  return {part_of(account, work, outside_mpi(causes_of(account.blame, work))),
          part_of(account, rest, others)};
}

bool ExtraWork::do_ranks_take_turns() const {
  const auto& [busiest, most_ns] = largest_entry(work_);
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
