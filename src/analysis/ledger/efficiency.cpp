#include "analysis/ledger/efficiency.h"

#include <cmath>

namespace furrow::analysis {
namespace {

// Adds up groups of threads, each of which had some time to work in.
class Pools {
 public:
  void add(const ByMember& work, uint64_t capacity_ns) {
    work_ns_ += work.sum();
    busiest_ns_ += work.max() * work.size();
    capacity_ns_ += capacity_ns;
  }

  [[nodiscard]] uint64_t capacity_ns() const { return capacity_ns_; }

  [[nodiscard]] Efficiency efficiency(double threads) const {
    const auto count = static_cast<uint64_t>(std::llround(threads));
    if (work_ns_ == 0 || capacity_ns_ == 0) return {.threads = count};
    // Where teams differ in size, the busiest thread can work for longer than their mean time.
    const uint64_t busiest_ns = std::min(busiest_ns_, capacity_ns_);
    const uint64_t work_ns = std::min(work_ns_, busiest_ns);
    return {ratio(work_ns, capacity_ns_), ratio(work_ns, busiest_ns),
            ratio(busiest_ns, capacity_ns_), count};
  }

 private:
  uint64_t work_ns_ = 0;
  uint64_t busiest_ns_ = 0;
  uint64_t capacity_ns_ = 0;
};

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
  return !names.chooses_names() || (place != nullptr && names.keeps(place->domain, place->name)) ||
         (within != nullptr && names.excluded.empty() && names.keeps(within->domain, within->name));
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
  if (ledger.crew_capacity.ns == 0) {
    return ledger.devices.empty() ? judge_by_ranges(ledger, diagnosis)
                                  : judge_devices(ledger, diagnosis);
  }
  judge_crews(ledger, diagnosis);
  for (const auto& [place, region] : ledger.regions) {
    if (!is_chosen(names, place, region.within)) continue;
    Pools pools;
    pools.add(region.work, region.capacity_ns);
    diagnosis.regions.push_back(
        {pools.efficiency(real(region.work.size())), place->name, region.count, region.total_ns});
  }
  std::ranges::sort(diagnosis.regions, [](const auto& left, const auto& right) {
    return std::tie(right.total_ns, left.name) < std::tie(left.total_ns, right.name);
  });
}

}  // namespace furrow::analysis
