#include "analysis/diagnose/samples/cast.h"

#include <set>

#include "analysis/diagnose/deadlock/blocked_threads.h"

namespace furrow::analysis {
namespace {

const RankAccount* rank_of(const trace::Process& sampled, const Accounts& accounts) {
  if (sampled.twin == nullptr) return nullptr;
  const auto rank = accounts.job.ranks.find(sampled.twin->index);
  return rank != accounts.job.ranks.end() && rank->second.communicates ? &rank->second : nullptr;
}

std::vector<trace::Window> judged_time_of(const trace::Trace& trace, const trace::Process& process,
                                          const RankAccount* rank) {
  const uint64_t end_ns = deadlock::locked_since(trace, process).value_or(process.end_ns + 1);
  std::vector<trace::Window> windows{{process.start_ns, end_ns}};
  if (rank != nullptr) {
    windows = {rank->life};
    for (const BoundaryCall& call : {rank->start, rank->end}) {
      if (!call.is_seen()) continue;
      const uint64_t to_ns = std::exchange(windows.back().to_ns, call.from_ns);
      windows.push_back({call.to_ns, to_ns});
    }
  }
  const trace::Window kept{trace.filter.window.clamp(process.start_ns),
                           trace.filter.window.clamp(end_ns)};
  for (trace::Window& each : windows) each = {kept.clamp(each.from_ns), kept.clamp(each.to_ns)};
  std::erase_if(windows, [](trace::Window each) { return each.from_ns >= each.to_ns; });
  return windows;
}

uint64_t pool_size_of(const trace::Process& sampled, const Accounts& accounts) {
  uint64_t size = 0;
  for (const trace::Thread* thread : sampled.threads) {
    const auto account =
        thread->twin == nullptr ? accounts.threads.end() : accounts.threads.find(thread->twin);
    if (account != accounts.threads.end()) size += account->second.pool_size();
  }
  return size;
}

}  // namespace

Cast::Cast(const trace::Trace& trace, std::span<const trace::Process* const> stream,
           const Accounts& accounts, bool is_job)
    : trace_(trace) {
  std::set<uint32_t> ranks;
  for (const trace::Process* process : stream) {
    if (rank_of(*process, accounts) != nullptr) ranks.insert(process->twin->rank.number);
  }
  for (const trace::Process* process : stream) {
    if (is_job && !process->rank.is_known()) continue;
    const RankAccount* rank = rank_of(*process, accounts);
    Member member{process, judged_time_of(trace, *process, rank),
                  rank != nullptr ? rank->pool_size : pool_size_of(*process, accounts)};
    if (member.judged.empty()) continue;
    span = {std::min(span.from_ns, member.judged.front().from_ns),
            std::max(span.to_ns, member.judged.back().to_ns)};
    for (const trace::Thread* thread : process->threads) {
      actors[thread] = {.thread = thread,
                        .is_pooled = member.pool_size != 0 && thread->twin != nullptr,
                        .is_helper = rank == nullptr && process->rank.is_known() &&
                                     ranks.contains(process->rank.number)};
    }
    processes.push_back(std::move(member));
  }
  read([this](const Actor& actor, const trace::Sample& sample) {
    actors[actor.thread].times[sample.state] += sample.weight_ns;
  });
  assign_parts();
}

void Cast::assign_parts() {
  using enum ThreadState;
  const uint64_t running_ns =
      sum_of(actors, [](const auto& entry) { return entry.second.times[kRunning]; });
  for (auto& [thread, actor] : actors) {
    const StateTimes& times = actor.times;
    const uint64_t listening_ns = times[kPipe] + times[kSocket];
    actor.is_worker = ratio(times.cpu_ns() + times[kReady], times.all_ns()) >= 0.05;
    actor.is_idle = !actor.is_pooled && ratio(listening_ns, span.length()) >= 0.9 &&
                    ratio(running_ns - times[kRunning], span.length()) >= 0.1;
    actor.has_slack =
        !actor.is_pooled && listening_ns + times[kPeers] + times[kSleep] > times[kFile];
  }
}

void Cast::read(const std::function<void(const Actor&, const trace::Sample&)>& take) const {
  for (const Member& member : processes) {
    for (const trace::Window window : member.judged) {
      read_samples(trace_, *member.process, trace::during(window),
                   [&](const trace::Sample& sample) { take(actors.at(sample.thread), sample); });
    }
  }
}

}  // namespace furrow::analysis
