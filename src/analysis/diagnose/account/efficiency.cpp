#include <algorithm>
#include <cmath>

#include "analysis/diagnose/stages.h"

namespace furrow::analysis {
namespace {

// Adds up groups of threads, each of which had some time to work in.
class WorkTotals {
 public:
  void add(const ByMember& work, uint64_t capacity_ns) {
    add(work.sum(), work.max() * work.size(), capacity_ns);
  }

  // `busiest_ns` is the work if all had done as much as the busiest.
  void add(uint64_t work_ns, uint64_t busiest_ns, uint64_t capacity_ns) {
    work_ns_ += work_ns;
    busiest_ns_ += busiest_ns;
    capacity_ns_ += capacity_ns;
  }

  [[nodiscard]] uint64_t capacity_ns() const { return capacity_ns_; }

  [[nodiscard]] Efficiency efficiency(double threads) const {
    return {factors(), rounded(threads)};
  }

  [[nodiscard]] Factors factors() const {
    if (capacity_ns_ == 0) return {};
    if (work_ns_ == 0) return {.parallel = 0, .communication = 0};
    // Where teams differ in size, the busiest thread can work for longer than their mean time.
    const uint64_t busiest_ns = std::min(busiest_ns_, capacity_ns_);
    const uint64_t work_ns = std::min(work_ns_, busiest_ns);
    return {ratio(work_ns, capacity_ns_), ratio(work_ns, busiest_ns),
            ratio(busiest_ns, capacity_ns_)};
  }

 private:
  uint64_t work_ns_ = 0;
  uint64_t busiest_ns_ = 0;
  uint64_t capacity_ns_ = 0;
};

// Ranks work whenever they are outside MPI, and that is the time that their threads have.
Efficiency hybrid(const WorkTotals& of_ranks, const WorkTotals& of_threads, uint64_t ranks,
                  uint64_t threads) {
  const Levels levels{ranks, of_ranks.factors(), of_threads.factors()};
  return {{levels.process.parallel * levels.thread.parallel,
           levels.process.load_balance * levels.thread.load_balance,
           levels.process.communication * levels.thread.communication},
          threads,
          levels};
}

void judge_ranks(const Accounts& accounts, Diagnosis& diagnosis) {
  std::map<size_t, uint64_t> most_outside_ns;  // by job
  for (const auto& [index, rank] : accounts.job.ranks)
    most_outside_ns[rank.job] = std::max(most_outside_ns[rank.job], rank.outside_ns());
  WorkTotals of_ranks;
  WorkTotals of_threads;
  for (const auto& [index, rank] : accounts.job.ranks) {
    of_ranks.add(rank.pool_size * rank.outside_ns(), rank.pool_size * most_outside_ns[rank.job],
                 rank.pool_size * accounts.job_times.at(rank.job).ns);
    of_threads.add(rank.thread_work_ns, rank.pool_size * rank.busiest_ns,
                   rank.pool_size * rank.outside_ns());
  }
  uint64_t ranks = 0;
  uint64_t threads = 0;
  for (const auto& [number, time] : accounts.job_times) {
    diagnosis.duration_ns += time.ns;
    ranks = std::max(ranks, time.ranks);
    threads = std::max(threads, time.threads);
  }
  diagnosis.basis = Basis::kRanks;
  diagnosis.efficiency = hybrid(of_ranks, of_threads, ranks, threads);
}

// Each parallel region in it counts with its mean efficiency.
RegionEfficiency judge_range(const Accounts& accounts, const RangeName& name,
                             const JobRange& range) {
  uint64_t work_ns = range.serial_ns;
  uint64_t busiest_ns = range.serial_ns;
  for (const auto& [team, ns] : range.teams) {
    const auto region = accounts.regions.find(team);
    if (region == accounts.regions.end()) continue;
    work_ns += rounded(real(ns) * ratio(region->second.work.sum(), region->second.total_ns));
    busiest_ns += rounded(real(ns) * ratio(region->second.work.max(), region->second.total_ns));
  }
  WorkTotals of_ranks;
  of_ranks.add(range.threads_outside_ns, range.threads * range.most_outside_ns,
               range.threads * range.longest_ns);
  WorkTotals of_threads;
  of_threads.add(work_ns,
                 rounded(real(busiest_ns) * ratio(range.threads_outside_ns, range.outside_ns)),
                 range.threads_outside_ns);
  return {hybrid(of_ranks, of_threads, range.ranks, range.threads), name.text, range.count,
          range.longest_ns};
}

void judge_thread_pools(const Accounts& accounts, Diagnosis& diagnosis) {
  WorkTotals totals;
  for (const auto& [thread, account] : accounts.threads) {
    if (account.pool_size() == 0) continue;
    totals.add(account.work_of_pool(account.judged_ns()),
               account.pool_size() * account.judged_ns());
  }
  diagnosis.basis = Basis::kRuntime;
  diagnosis.efficiency = totals.efficiency(accounts.thread_capacity.mean_count);
  diagnosis.duration_ns = static_cast<uint64_t>(real(accounts.thread_capacity.ns) /
                                                accounts.thread_capacity.mean_count);
}

// Computing is the work. The devices of processes that run side by side are counted together.
void judge_devices(const Accounts& accounts, Diagnosis& diagnosis) {
  ByMember work;
  std::vector<trace::Window> lives;
  for (const auto& [id, device] : accounts.devices) {
    work.push_back(device.computing_ns);
    lives.push_back(device.on_duty);
  }
  diagnosis.basis = Basis::kDevices;
  diagnosis.duration_ns = union_of(lives);
  const double count = std::ceil(accounts.device_capacity.mean_count);
  WorkTotals totals;
  totals.add(work, static_cast<uint64_t>(count) * diagnosis.duration_ns);
  diagnosis.efficiency = totals.efficiency(count);
}

void judge_by_ranges(const Accounts& accounts, Diagnosis& diagnosis) {
  struct Threads {
    ByMember work;
    std::vector<trace::Window> lives;
  };
  std::map<size_t, Threads> by_process;
  std::vector<trace::Window> lives;
  const bool has_more_than_functions = std::ranges::any_of(accounts.threads, [](const auto& entry) {
    return entry.second.covered_ns != 0 && !entry.second.has_only_functions();
  });
  for (const auto& [thread, account] : accounts.threads) {
    if (account.covered_ns == 0 || (has_more_than_functions && account.has_only_functions()))
      continue;
    Threads& threads = by_process[thread->process->index];
    uint64_t waiting_ns = 0;
    for (const auto& [key, serial] : account.serial)
      waiting_ns += serial.name->role == Role::kWait ? serial.self_ns : 0;
    threads.work.push_back(saturating_sub(account.covered_ns, waiting_ns));
    threads.lives.push_back(lives.emplace_back(account.life));
  }
  if (lives.empty()) return;

  WorkTotals totals;
  for (auto& [index, threads] : by_process)
    totals.add(threads.work, threads.work.size() * union_of(threads.lives));
  diagnosis.basis = Basis::kRanges;
  diagnosis.duration_ns = union_of(lives);
  diagnosis.efficiency = totals.efficiency(ratio(totals.capacity_ns(), diagnosis.duration_ns));
}

}  // namespace

void judge_efficiency(const Accounts& accounts, const trace::Filter& asked, Diagnosis& diagnosis) {
  const bool is_job = !accounts.job.ranks.empty();
  const auto is_on_device = [](const auto& entry) { return entry.second.waits_on_device; };
  if (!accounts.job.uses_mpi() && std::ranges::any_of(accounts.job.ranks, is_on_device))
    return judge_devices(accounts, diagnosis);
  if (accounts.thread_capacity.ns == 0 && !is_job) {
    return accounts.devices.empty() ? judge_by_ranges(accounts, diagnosis)
                                    : judge_devices(accounts, diagnosis);
  }
  is_job ? judge_ranks(accounts, diagnosis) : judge_thread_pools(accounts, diagnosis);
  for (const auto& [name, range] : accounts.job.ranges) {
    const auto region = accounts.regions.find(name);
    const RangeName* within = region == accounts.regions.end() ? nullptr : region->second.within;
    if (is_job && range.longest_ns != 0 && is_chosen(asked, name, within))
      diagnosis.regions.push_back(judge_range(accounts, *name, range));
  }
  for (const auto& [name, region] : accounts.regions) {
    if (!is_chosen(asked, name, region.within) || (is_job && accounts.job.ranges.contains(name)))
      continue;
    WorkTotals totals;
    totals.add(region.work, region.capacity_ns);
    diagnosis.regions.push_back(
        {totals.efficiency(real(region.work.size())), name->text, region.count, region.total_ns});
  }
  std::ranges::sort(diagnosis.regions, [](const auto& left, const auto& right) {
    return std::tie(right.total_ns, left.name, left.count, left.parallel) <
           std::tie(left.total_ns, right.name, right.count, right.parallel);
  });
}

}  // namespace furrow::analysis
