// Threads could run, and have no CPU to run on.
#include <fmt/core.h>

#include "analysis/diagnose/findings/holdups.h"
#include "base/units.h"

namespace furrow::analysis::kinds {
namespace {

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
      "else runs)."};
}

using ByCpus = std::map<std::string, uint64_t>;

// One finding for all causes, since each holds at other times.
std::vector<Candidate> find_cpu_contention(const Accounts& accounts) {
  Holdup all;
  std::map<Shortage, ByCpus> by_cause;
  for (const auto& [key, holdup] : accounts.samples.cpus) {
    all.merge(holdup);
    by_cause[key.first][key.second] = holdup.seen_ns;
  }
  if (all.seen_ns == 0) return {};
  const auto ns_of = [&](Shortage cause) { return sum_of_values(by_cause.at(cause)); };
  auto causes = list_of<Shortage>(by_cause, [](const auto& entry) { return entry.first; });
  std::ranges::stable_sort(causes, std::greater(), ns_of);
  // A cause is judged in each slice of time, so one that is seen only at times is noise.
  std::erase_if(causes, [&](Shortage cause) { return ns_of(cause) < all.seen_ns / 4; });

  // Also the time that would only have been spent spinning, since others may wait for its end.
  all.loss.thread_ns = all.seen_ns;
  Candidate candidate = candidate_of(all, accounts);
  candidate.takes[{ThreadState::kReady, nullptr}] = 1;
  if (causes.at(0) == Shortage::kRanksShare) candidate.ranks.clear();  // none more than another

  const auto set_of = [](const std::string& text) {
    return trace::RankSet::parse(text).value_or(trace::RankSet());
  };
  trace::RankSet cpus;
  for (const Shortage cause : causes) {
    for (const auto& [text, ns] : by_cause[cause]) cpus.add(set_of(text));
    const std::string& worst = largest_entry(by_cause[cause]).first;
    auto [reason, advice] =
        explain(cause, accounts.samples.cpus.at({cause, worst}), set_of(worst).size());
    if (causes.size() > 1) {
      reason = fmt::format("For {} {}of the waiting: {}", readable_duration(ns_of(cause)),
                           cause == causes[0] ? "" : "more ", reason);
    }
    candidate.evidence.push_back(std::move(reason));
    candidate.advice += (cause == causes[0] ? "" : " ") + advice;
  }
  candidate.where = cpus.empty() ? "the CPUs" : (cpus.size() == 1 ? "CPU " : "CPUs ") + cpus.text();
  candidate.evidence.push_back(
      fmt::format("Threads are ready to run, and are kept off the CPU, for {} in all.",
                  readable_duration(all.seen_ns)));
  if (std::ranges::count(causes, Shortage::kTaken) == 0) return {candidate};

  if (causes.size() == 1) candidate.advice += " The program is not to blame.";
  const uint64_t collector_ns =
      sum_of(accounts.trace->streams, [](const auto& stream) { return stream.cost.collector_ns; });
  if (collector_ns >= ns_of(Shortage::kTaken) / 4) {
    candidate.doubt = fmt::format(
        "Furrow's own collector and sampler used {} of CPU time, and may be what took them. Leave "
        "them a core.",
        readable_duration(collector_ns));
  }
  return {candidate};
}

}  // namespace

extern const Kind cpu_contention = {"Short of CPUs", find_cpu_contention,
                                    &Accounts::sampled_capacity};

}  // namespace furrow::analysis::kinds
