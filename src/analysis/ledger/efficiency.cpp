#include "analysis/ledger/efficiency.h"

#include <algorithm>
#include <cmath>

namespace furrow::analysis {
namespace {

// Adds up groups of threads, each of which had some time to work in.
class Pools {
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
Efficiency hybrid(const Pools& of_ranks, const Pools& of_threads, uint64_t ranks,
                  uint64_t threads) {
  const Levels levels{ranks, of_ranks.factors(), of_threads.factors()};
  return {{levels.process.parallel * levels.thread.parallel,
           levels.process.load_balance * levels.thread.load_balance,
           levels.process.communication * levels.thread.communication},
          threads,
          levels};
}

void judge_ranks(const Ledger& ledger, Diagnosis& diagnosis) {
  std::map<size_t, uint64_t> most_outside_ns;  // by job
  for (const auto& [index, rank] : ledger.job.ranks)
    most_outside_ns[rank.job] = std::max(most_outside_ns[rank.job], rank.outside_ns());
  Pools of_ranks;
  Pools of_threads;
  for (const auto& [index, rank] : ledger.job.ranks) {
    of_ranks.add(rank.crew * rank.outside_ns(), rank.crew * most_outside_ns[rank.job],
                 rank.crew * ledger.job_times.at(rank.job).ns);
    of_threads.add(rank.thread_work_ns, rank.crew * rank.busiest_ns, rank.crew * rank.outside_ns());
  }
  uint64_t ranks = 0;
  uint64_t threads = 0;
  for (const auto& [number, time] : ledger.job_times) {
    diagnosis.duration_ns += time.ns;
    ranks = std::max(ranks, time.ranks);
    threads = std::max(threads, time.threads);
  }
  diagnosis.basis = Basis::kRanks;
  diagnosis.efficiency = hybrid(of_ranks, of_threads, ranks, threads);
}

// Each parallel region in it counts with its mean efficiency.
RegionEfficiency judge_range(const Ledger& ledger, const Place& place, const JobRange& range) {
  uint64_t work_ns = range.serial_ns;
  uint64_t busiest_ns = range.serial_ns;
  for (const auto& [team, ns] : range.teams) {
    const auto region = ledger.regions.find(team);
    if (region == ledger.regions.end()) continue;
    work_ns += rounded(real(ns) * ratio(region->second.work.sum(), region->second.total_ns));
    busiest_ns += rounded(real(ns) * ratio(region->second.work.max(), region->second.total_ns));
  }
  Pools of_ranks;
  of_ranks.add(range.crews_outside_ns, range.threads * range.most_outside_ns,
               range.threads * range.longest_ns);
  Pools of_threads;
  of_threads.add(work_ns,
                 rounded(real(busiest_ns) * ratio(range.crews_outside_ns, range.outside_ns)),
                 range.crews_outside_ns);
  return {hybrid(of_ranks, of_threads, range.ranks, range.threads), place.name, range.count,
          range.longest_ns};
}

void judge_crews(const Ledger& ledger, Diagnosis& diagnosis) {
  Pools pools;
  for (const auto& [thread, account] : ledger.threads) {
    if (account.crew() == 0) continue;
    uint64_t serial_ns = account.judged_ns();
    for (const auto& [region, time] : account.teams)
      serial_ns -= std::min(serial_ns, time.thread_ns);
    ByMember work = account.work;
    work.add(0, serial_ns);
    pools.add(work, account.crew() * account.judged_ns());
  }
  diagnosis.basis = Basis::kRuntime;
  diagnosis.efficiency = pools.efficiency(ledger.crew_capacity.mean_count);
  diagnosis.duration_ns =
      static_cast<uint64_t>(real(ledger.crew_capacity.ns) / ledger.crew_capacity.mean_count);
}

// Kernels are the work. Processes that run side by side are one pool.
void judge_devices(const Ledger& ledger, Diagnosis& diagnosis) {
  ByMember work;
  std::vector<trace::Window> lives;
  for (const auto& [id, device] : ledger.devices) {
    work.push_back(device.kernel_ns);
    lives.push_back(device.life);
  }
  diagnosis.basis = Basis::kDevices;
  diagnosis.duration_ns = union_of(lives);
  const double count = std::ceil(ledger.device_capacity.mean_count);
  Pools pools;
  pools.add(work, static_cast<uint64_t>(count) * diagnosis.duration_ns);
  diagnosis.efficiency = pools.efficiency(count);
}

void judge_by_ranges(const Ledger& ledger, Diagnosis& diagnosis) {
  struct Pool {
    ByMember work;
    std::vector<trace::Window> lives;
  };
  std::map<size_t, Pool> by_process;
  std::vector<trace::Window> lives;
  for (const auto& [thread, account] : ledger.threads) {
    if (account.covered_ns == 0) continue;
    Pool& pool = by_process[thread->process->index];
    pool.work.push_back(account.covered_ns);
    pool.lives.push_back(lives.emplace_back(account.life));
  }
  if (lives.empty()) return;

  Pools pools;
  for (auto& [index, pool] : by_process)
    pools.add(pool.work, pool.work.size() * union_of(pool.lives));
  diagnosis.basis = Basis::kRanges;
  diagnosis.duration_ns = union_of(lives);
  diagnosis.efficiency = pools.efficiency(ratio(pools.capacity_ns(), diagnosis.duration_ns));
}

}  // namespace

bool is_chosen(const trace::Filter& names, const Place* place, const Place* within) {
  const auto is_kept = [&](const Place* of) {
    return of != nullptr && names.keeps(of->domain, of->name);
  };
  if (place != nullptr && names.excludes(place->name)) return false;
  return (names.domains.empty() && names.included.empty()) || is_kept(place) || is_kept(within);
}

void judge_efficiency(const Ledger& ledger, const trace::Filter& names, Diagnosis& diagnosis) {
  for (const auto& [id, device] : ledger.devices) {
    const uint64_t ns = device.kernel_ns + device.copy_ns + device.idle_ns;
    const std::string& track = device.track->name;
    diagnosis.devices.push_back(
        {track.substr(0, std::min(track.rfind(": queue "), track.rfind(": copies"))),
         device.track->process->pid, ns, ratio(device.kernel_ns, ns), ratio(device.copy_ns, ns),
         ratio(device.idle_ns, ns)});
  }
  const bool is_job = !ledger.job.ranks.empty();
  if (ledger.crew_capacity.ns == 0 && !is_job) {
    return ledger.devices.empty() ? judge_by_ranges(ledger, diagnosis)
                                  : judge_devices(ledger, diagnosis);
  }
  is_job ? judge_ranks(ledger, diagnosis) : judge_crews(ledger, diagnosis);
  for (const auto& [place, range] : ledger.job.ranges) {
    const auto region = ledger.regions.find(place);
    const Place* within = region == ledger.regions.end() ? nullptr : region->second.within;
    if (is_job && range.longest_ns != 0 && is_chosen(names, place, within))
      diagnosis.regions.push_back(judge_range(ledger, *place, range));
  }
  for (const auto& [place, region] : ledger.regions) {
    if (!is_chosen(names, place, region.within) || (is_job && ledger.job.ranges.contains(place)))
      continue;
    Pools pools;
    pools.add(region.work, region.capacity_ns);
    diagnosis.regions.push_back(
        {pools.efficiency(real(region.work.size())), place->name, region.count, region.total_ns});
  }
  std::ranges::sort(diagnosis.regions, [](const auto& left, const auto& right) {
    return std::tie(right.total_ns, left.name, left.count, left.parallel) <
           std::tie(left.total_ns, right.name, right.count, right.parallel);
  });
}

}  // namespace furrow::analysis
