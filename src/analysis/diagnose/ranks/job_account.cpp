#include "analysis/diagnose/ranks/job_account.h"

#include <tuple>

namespace furrow::analysis {

void RangeTime::merge(const RangeTime& other) {
  count += other.count;
  total_ns += other.total_ns;
  calls_ns += other.calls_ns;
  init_finalize_ns += other.init_finalize_ns;
  calls_in_teams_ns += other.calls_in_teams_ns;
  add_each(teams, other.teams);
}

void JobRange::add(const RangeTime& time, uint64_t pool_size) {
  const uint64_t ns = saturating_sub(time.total_ns, time.init_finalize_ns);
  const uint64_t outside = saturating_sub(ns, time.calls_ns);
  merge({1, pool_size, time.count, ns, outside, outside, pool_size * outside,
         saturating_sub(outside + time.calls_in_teams_ns, sum_of_values(time.teams)), time.teams});
}

void JobRange::merge(const JobRange& other) {
  ranks += other.ranks;
  threads += other.threads;
  count = std::max(count, other.count);
  longest_ns = std::max(longest_ns, other.longest_ns);
  most_outside_ns = std::max(most_outside_ns, other.most_outside_ns);
  outside_ns += other.outside_ns;
  threads_outside_ns += other.threads_outside_ns;
  serial_ns += other.serial_ns;
  add_each(teams, other.teams);
}

void RankAccount::merge(RankAccount& later) {
  communicates |= later.communicates;
  uses_mpi |= later.uses_mpi;
  waits_on_device |= later.waits_on_device;
  // A program may make its default group again.
  if (uses_mpi || !start.is_seen() || later.start.from_ns <= start.to_ns) start.merge(later.start);
  end.merge(later.end);
  calls_ns += later.calls_ns;
  calls_in_teams_ns += later.calls_in_teams_ns;
  other_calls_ns += later.other_calls_ns;
  between_polls_ns += later.between_polls_ns;
  last_range_ns = std::max(last_range_ns, later.last_range_ns);
  stuck_in = later.stuck_in;
  merge_each(ranges, later.ranges);
}

uint64_t RankAccount::outside_ns() const {
  return saturating_sub(life.length(), calls_ns + start.length() + end.length());
}

bool Cause::operator<(const Cause& other) const {
  static const RangeName kNone{};
  const auto order = [](const Cause& cause) {
    return std::tie(cause.name == nullptr ? kNone : *cause.name,
                    cause.within == nullptr ? kNone : *cause.within, cause.is_before);
  };
  return order(*this) < order(other);
}

// This is priority sampling: a wait's priority is its length, divided by a random fraction.
void WaitAccount::add(const Wait& wait, uint64_t hash) {
  const uint64_t ns = wait.late.end_ns - wait.late.start_ns;
  loss.thread_ns += ns;
  ++loss.count;
  if (ns >= loss.worst_ns) loss.consider(ns, wait.late);
  by_late_rank.add(wait.late.thread->process->rank.number, ns);
  const double fraction = real((hash >> 11) + 1) * 0x1p-53;
  const auto priority = static_cast<uint64_t>(std::min(real(ns) / fraction, 0x1p62));
  if (samples.size() <= kSampled || priority >= samples.back().priority) offer({wait, priority});
}

// One more is kept than is used, since its priority is what a short sample stands for.
void WaitAccount::offer(const Sample& sample) {
  const auto order = [](const Sample& of) {
    return std::tuple(~of.priority, of.wait.late.start_ns, of.wait.waiter->index);
  };
  samples.insert(std::ranges::lower_bound(samples, order(sample), {}, order), sample);
  if (samples.size() > kSampled + 1) samples.pop_back();
}

void WaitAccount::merge(const WaitAccount& other) {
  loss.merge(other.loss);
  by_late_rank.merge(other.by_late_rank);
  for (const Sample& sample : other.samples) offer(sample);
}

std::vector<std::pair<Wait, uint64_t>> WaitAccount::weighted_samples() const {
  const uint64_t least_ns =
      samples.size() > kSampled ? std::min(samples.back().priority, loss.thread_ns) : 0;
  std::vector<std::pair<Wait, uint64_t>> weighted;
  for (size_t at = 0; at < std::min(samples.size(), kSampled); ++at) {
    const Wait& wait = samples[at].wait;
    weighted.emplace_back(wait, std::max(wait.late.end_ns - wait.late.start_ns, least_ns));
  }
  return weighted;
}

uint64_t site_id_of(const NamePair& site) {
  const auto hash = [](const RangeName* name) {
    return name == nullptr ? 0 : mix(trace::checksum(name->text), trace::checksum(name->domain));
  };
  return mix(mix(1, hash(site.first)), hash(site.second)) >> 17;
}

bool JobAccount::uses_mpi() const {
  return std::ranges::any_of(ranks, [](const auto& entry) { return entry.second.uses_mpi; });
}

uint64_t JobAccount::unexplained_ns() const {
  uint64_t ns = 0;
  for (const auto& [index, rank] : ranks) ns += rank.calls_ns;
  for (const auto& [key, account] : waits) {
    const auto site = sites.find(key.second);
    if (site == sites.end() || site->second.first->role != Role::kJobEnd)
      ns -= std::min(ns, account.loss.thread_ns);
  }
  return ns;
}

void JobAccount::merge(JobAccount& later) {
  ranks.merge(later.ranks);  // which leaves behind those that both have
  merge_each(ranks, later.ranks);
  merge_each(ranges, later.ranges);
  sites.merge(later.sites);
  merge_each(waits, later.waits);
  for (uint64_t Traffic::* count :
       {&Traffic::sent, &Traffic::received, &Traffic::matched, &Traffic::out_of_order,
        &Traffic::with_absent_ranks, &Traffic::bytes_sent, &Traffic::bytes_received,
        &Traffic::collectives, &Traffic::partial_collectives}) {
    traffic.*count += later.traffic.*count;
  }
  most_early_ns = std::max(most_early_ns, later.most_early_ns);
}

}  // namespace furrow::analysis
