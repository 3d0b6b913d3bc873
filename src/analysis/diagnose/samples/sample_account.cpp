#include "analysis/diagnose/samples/sample_account.h"

namespace furrow::analysis {

void Holdup::merge(const Holdup& other) {
  loss.merge(other.loss);
  seen_ns += other.seen_ns;
  lost_ns += other.lost_ns;
  by_rank.merge(other.by_rank);
  for (const auto& [call, ns] : other.by_call) by_call[call] += ns;
}

void CpuHoldup::merge(const CpuHoldup& other) {
  Holdup::merge(other);
  threads = std::max(threads, other.threads);
  ranks = std::max(ranks, other.ranks);
  quota_millicpus = std::max(quota_millicpus, other.quota_millicpus);
  throttled_ns = std::max(throttled_ns, other.throttled_ns);
}

void SampleAccount::merge(const SampleAccount& later) {
  merge_each(waits, later.waits);
  merge_each(cpus, later.cpus);
  ready_in_waits_ns += later.ready_in_waits_ns;
  work.merge(later.work);
  dormant_ns += later.dormant_ns;
  dormant.merge(later.dormant);
  on_peers.merge(later.on_peers);
  active_ns += later.active_ns;
  workers_cpu_ns.insert(workers_cpu_ns.end(), later.workers_cpu_ns.begin(),
                        later.workers_cpu_ns.end());
  stacks += later.stacks;
  cut_stacks += later.cut_stacks;
  cpu_samples += later.cpu_samples;
  cost_ns += later.cost_ns;
  most_cost_ns = std::max(most_cost_ns, later.most_cost_ns);
}

}  // namespace furrow::analysis
