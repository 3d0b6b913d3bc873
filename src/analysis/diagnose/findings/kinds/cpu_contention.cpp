// Threads could run, and have no CPU to run on.
#include <fmt/core.h>

#include "analysis/diagnose/findings/holdups.h"
#include "base/units.h"

namespace furrow::analysis::kinds {
namespace {

struct Shortfall {
  CpuHoldup all;
  std::map<std::string, uint64_t> by_cpus;
};

// The reason, and the advice.
std::pair<std::string, std::string> explain(Shortage cause, const CpuHoldup& worst, uint64_t cpus) {
  switch (cause) {
    case Shortage::kTaken: break;
    case Shortage::kTooManyThreads:
      return {fmt::format("Threads outnumber the CPUs: up to {} want to run at once, and are "
                          "allowed {}.",
                          worst.threads, counted(cpus, "CPU")),
              "Allow the program more CPUs, and check its binding (taskset, OMP_PLACES, the batch "
              "job's request). If there are no more, use no more threads than CPUs, so that none "
              "has to wait for one that is not running."};
    case Shortage::kRanksShare:
      return {
          fmt::format("Ranks share their CPUs: {} are bound to the same {}, where up to {} want "
                      "to run at once.",
                      counted(worst.ranks, "rank"), cpus == 1 ? "CPU" : counted(cpus, "CPU"),
                      counted(worst.threads, "thread")),
          "Give each rank a core for each of its threads (mpirun's --map-by and --bind-to, or "
          "srun's --cpus-per-task), or run fewer ranks on a node."};
    case Shortage::kThrottled:
      return {
          fmt::format("Their control group is throttled: its quota is {:g} CPUs, and it was "
                      "stopped for {}.",
                      real(worst.quota_millicpus) / 1000, readable_duration(worst.throttled_ns)),
          "Raise the CPU limit of the container or the job, or use no more threads than the "
          "quota has CPUs."};
  }
  return {
      "Other processes take the CPUs: the program's own threads would fit those that they are "
      "allowed.",
      "Run it where nothing else is busy, or bind it to cores that are free (`top` shows what "
      "else runs). The program is not to blame."};
}

Candidate describe_shortage(Shortage cause, const Shortfall& shortfall, const Accounts& accounts) {
  const std::string& worst = largest_entry(shortfall.by_cpus).first;
  trace::RankSet cpus;
  for (const auto& [text, ns] : shortfall.by_cpus)
    cpus.add(trace::RankSet::parse(text).value_or(trace::RankSet()));

  // Also the time that would only have been spent spinning, since others may wait for its end.
  Holdup all = shortfall.all;
  all.loss.thread_ns = all.seen_ns;
  Candidate candidate = candidate_of(all, accounts);
  if (cause == Shortage::kRanksShare) candidate.ranks.clear();  // none more than another
  candidate.where = cpus.empty() ? "the CPUs" : (cpus.size() == 1 ? "CPU " : "CPUs ") + cpus.text();
  auto [reason, advice] = explain(cause, accounts.samples.cpus.at({cause, worst}),
                                  trace::RankSet::parse(worst).value_or(trace::RankSet()).size());
  candidate.evidence = {
      std::move(reason),
      fmt::format("Threads are ready to run, and are kept off the CPU, for {} in all.",
                  readable_duration(all.seen_ns))};
  candidate.advice = std::move(advice);

  const uint64_t collector_ns =
      sum_of(accounts.trace->streams, [](const auto& stream) { return stream.cost.collector_ns; });
  if (cause == Shortage::kTaken && collector_ns >= all.seen_ns / 4) {
    candidate.doubt = fmt::format(
        "Furrow's own collector used {} of CPU time, and may be what took them. Leave it a core.",
        readable_duration(collector_ns));
  }
  return candidate;
}

std::vector<Candidate> find_cpu_contention(const Accounts& accounts) {
  std::map<Shortage, uint64_t> by_cause;
  for (const auto& [key, holdup] : accounts.samples.cpus) by_cause[key.first] += holdup.seen_ns;
  const uint64_t all_ns = sum_of_values(by_cause);
  if (all_ns == 0) return {};

  // A cause is judged in each slice of time, so one that is seen only at times is noise.
  std::map<Shortage, Shortfall> shortfalls;
  for (const auto& [key, holdup] : accounts.samples.cpus) {
    const Shortage cause =
        by_cause[key.first] >= all_ns / 4 ? key.first : largest_entry(by_cause).first;
    shortfalls[cause].all.merge(holdup);
    if (cause == key.first) shortfalls[cause].by_cpus[key.second] = holdup.seen_ns;
  }
  return list_of<Candidate>(shortfalls, [&](const auto& entry) {
    Candidate candidate = describe_shortage(entry.first, entry.second, accounts);
    candidate.takes[{ThreadState::kReady, nullptr}] = ratio(entry.second.all.seen_ns, all_ns);
    return candidate;
  });
}

}  // namespace

extern const Kind cpu_contention = {"Short of CPUs", find_cpu_contention,
                                    &Accounts::sampled_capacity};

}  // namespace furrow::analysis::kinds
