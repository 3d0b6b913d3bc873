#include "analysis/diagnose/deadlock/blocked_threads.h"

#include <fmt/format.h>

#include "analysis/arithmetic.h"
#include "analysis/diagnose/samples/sites.h"
#include "base/units.h"

namespace furrow::analysis::deadlock {
namespace {

// Each thread's last sample, made as long as the wait that it ends. In order of the threads.
std::vector<trace::Sample> last_waits(const trace::Trace& trace, const trace::Process& process,
                                      uint64_t from_ns) {
  std::map<size_t, trace::Sample> waits;
  read_samples(trace, process, trace::during({from_ns}), [&](const trace::Sample& sample) {
    trace::Sample& wait = waits.try_emplace(sample.thread->index, sample).first->second;
    const bool goes_on = wait.state == sample.state && wait.stack == sample.stack;
    const uint64_t start_ns =
        std::min(sample.start_ns(), goes_on ? wait.start_ns() : sample.time_ns);
    wait = sample;
    wait.weight_ns = sample.time_ns - start_ns;
  });
  // Those that ended earlier.
  std::erase_if(waits, [&](const auto& entry) {
    return entry.second.time_ns + kHangNs / 2 < process.end_ns;
  });
  return list_of<trace::Sample>(waits, [](const auto& entry) { return entry.second; });
}

bool is_at_lock(const trace::Sample& wait) {
  return wait.state == ThreadState::kLock && wait.weight_ns >= kHangNs;
}

struct Stuck {
  trace::Sample wait;
  std::optional<trace::Place> site;
};

// Those at locks first. Empty unless all of the program's threads are stuck.
std::vector<Stuck> stuck_threads(const trace::Trace& trace, const trace::Process& process) {
  const trace::Stream& stream = trace.streams[process.stream];
  const bool has_succeeded = stream.outcome && stream.outcome->code == 0 &&
                             stream.outcome->kind == trace::Outcome::Kind::kExited;
  if (has_succeeded || process.end_ns - process.start_ns < kHangNs ||
      process.end_ns + 2 * kHangNs < stream.end_ns || trace.filter.window.to_ns < process.end_ns ||
      std::ranges::none_of(last_waits(trace, process, saturating_sub(process.end_ns, 2 * kHangNs)),
                           is_at_lock)) {
    return {};
  }
  RangeNames names;
  Sites sites(stream, names);
  std::vector<Stuck> stuck;
  for (const trace::Sample& wait : last_waits(trace, process, 0)) {
    const Site& site = sites.of(wait.stack);
    const bool is_runtimes = site.program == nullptr && site.is_in_runtime;
    if (is_runtimes) continue;
    if (!is_at_lock(wait) && (wait.state != ThreadState::kPeers || wait.weight_ns < kHangNs))
      return {};
    stuck.push_back(
        {wait, site.waiter == nullptr ? std::nullopt : std::optional(site.waiter->place)});
  }
  std::ranges::stable_sort(stuck, {}, [](const Stuck& each) { return !is_at_lock(each.wait); });
  if (stuck.empty() || !is_at_lock(stuck[0].wait)) return {};
  return stuck;
}

}  // namespace

std::optional<uint64_t> locked_since(const trace::Trace& trace, const trace::Process& sampled) {
  std::optional<uint64_t> since_ns;
  for (const Stuck& each : stuck_threads(trace, sampled)) {
    if (is_at_lock(each.wait))
      since_ns = std::min(since_ns.value_or(sampled.end_ns), each.wait.start_ns());
  }
  return since_ns;
}

std::optional<Hang> judge_blocked_threads(const trace::Trace& trace,
                                          const trace::Process& sampled) {
  constexpr size_t kMostTold = 6;
  const std::vector<Stuck> stuck = stuck_threads(trace, sampled);
  if (stuck.empty()) return std::nullopt;
  Hang hang;
  hang.is_deadlock = true;
  for (const auto& [wait, site] : stuck) {
    hang.threads.push_back(wait.thread);
    hang.thread_ns += wait.weight_ns;
    if (hang.evidence.size() == kMostTold) continue;
    hang.evidence.push_back(fmt::format(
        "Thread {} has waited {} for {}{}.", wait.thread->tid, readable_duration(wait.weight_ns),
        is_at_lock(wait) ? "a lock" : "other threads", site ? ", in " + site->text() : ""));
  }
  if (const size_t rest = stuck.size() - hang.evidence.size(); rest != 0)
    hang.evidence.push_back(fmt::format("This holds up {}.", counted(rest, "more thread")));
  hang.evidence.push_back(fmt::format("No thread of process {} ({}) is left to release a lock.",
                                      sampled.pid, sampled.name()));

  const auto& [wait, site] = stuck[0];
  hang.where = site ? site->text() : sampled.name();
  if (site && !site->file.empty()) hang.source = site->source();
  hang.lost_ns = hang.thread_ns / stuck.size();
  hang.example = {wait.thread, wait.start_ns(), wait.time_ns};
  if (sampled.rank.is_known()) hang.ranks = {sampled.rank.number};
  hang.doubt =
      "Samples do not show who holds a lock, so it may be another process, or the wait may time "
      "out.";
  hang.advice =
      "Take the locks in the same order on every thread, and release each before taking it again "
      "or waiting for a thread.";
  return hang;
}

}  // namespace furrow::analysis::deadlock
