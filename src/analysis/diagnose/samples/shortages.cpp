#include "analysis/diagnose/samples/shortages.h"

#include <set>

namespace furrow::analysis {
namespace {

// By the CPUs of each rank's longest process, since a wrapper may bind the program that it runs.
std::map<std::string, uint64_t> ranks_by_cpus(const std::vector<const trace::Process*>& processes) {
  std::map<uint32_t, const trace::Thread*> mains;
  for (const trace::Process* process : processes) {
    if (!process->rank.is_known()) continue;
    for (const trace::Thread* thread : process->threads) {
      if (thread->tid != process->pid) continue;
      const trace::Thread*& main = mains[process->rank.number];
      const auto life = [](const trace::Thread* of) {
        return of->process->end_ns - of->process->start_ns;
      };
      if (main == nullptr || life(thread) > life(main)) main = thread;
    }
  }
  std::map<std::string, uint64_t> counts;
  for (const auto& [rank, main] : mains) ++counts[main->cpus.text()];
  return counts;
}

}  // namespace

RanksByCpus count_ranks_by_cpus(const trace::Trace& trace) {
  std::map<std::string, std::vector<const trace::Process*>> by_host;
  for (const trace::Process& process : trace.sampled_processes)
    by_host[trace.streams[process.stream].host].push_back(&process);
  RanksByCpus counts;
  for (const auto& [host, processes] : by_host) {
    for (const auto& [cpus, count] : ranks_by_cpus(processes)) counts[{host, cpus}] = count;
  }
  return counts;
}

Shortages::Shortages(const trace::Stream& stream, const Cast& cast, const Slices& slices,
                     const RanksByCpus& ranks)
    : slices_(slices) {
  const auto ranks_here =
      ranks_by_cpus(list_of<const trace::Process*>(cast.processes, &Cast::Member::process));
  for (const auto& [thread, actor] : cast.actors) {
    const std::string cpus = thread->cpus.text();
    const auto [entry, is_new] = crowds_.try_emplace(cpus, Crowd{cpus, thread->cpus.size()});
    Crowd& crowd = *(crowd_of_[thread] = &entry->second);
    ready_ns_ += actor.times[ThreadState::kReady];
    if (!is_new) continue;
    crowd.wanted_ns.resize(slices.count());
    crowd.ready_ns.resize(slices.count());
    const auto all = ranks.find({stream.host, cpus});
    if (all == ranks.end() || !ranks_here.contains(cpus)) continue;
    crowd.ranks = all->second;
    crowd.scale = ratio(all->second, ranks_here.at(cpus));
  }
}

void Shortages::note(const trace::Sample& sample) {
  if (is_blocked(sample.state)) return;
  Crowd& crowd = *crowd_of_.at(sample.thread);
  slices_.divide(sample, [&](size_t slice, uint64_t ns) {
    crowd.wanted_ns[slice] += ns;
    if (sample.state == ThreadState::kReady) crowd.ready_ns[slice] += ns;
  });
}

CpuHoldup& Shortages::holdup_for(const trace::Thread& thread, size_t slice,
                                 SampleAccount& account) const {
  const Crowd& crowd = *crowd_of_.at(&thread);
  const trace::Sampling& sampling = thread.process->sampling;
  const double wanted = crowd.scale * ratio(crowd.wanted_ns[slice], slices_.length_of(slice));
  const double ready = crowd.scale * ratio(crowd.ready_ns[slice], slices_.length_of(slice));

  // The kernel counts a group's throttled time once for each CPU, however many threads wait there.
  const bool is_throttled = sampling.quota_millicpus != 0 &&
                            ratio(sampling.throttled_ns, ready_ns_) *
                                    std::max(wanted / std::max(real(crowd.size), 1.0), 1.0) >=
                                0.5;
  // Most of the waiting would be left if nothing else ran on these CPUs.
  const bool is_crowded = crowd.size != 0 && wanted - real(crowd.size) >= std::max(ready / 2, 0.5);
  Shortage cause = Shortage::kTaken;
  if (is_throttled) {
    cause = Shortage::kThrottled;
  } else if (is_crowded) {
    cause = crowd.ranks > 1 ? Shortage::kRanksShare : Shortage::kTooManyThreads;
  }

  CpuHoldup& holdup = account.cpus[{cause, crowd.cpus}];
  holdup.merge({{}, rounded(wanted), crowd.ranks, sampling.quota_millicpus, sampling.throttled_ns});
  return holdup;
}

}  // namespace furrow::analysis
