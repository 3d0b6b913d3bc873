// What a loader's workers do while its loop waits. The trace does not say whose workers they are,
// so they are all threads of the loop's rank that are seen in a dataset.
#include "analysis/diagnose/training/starvation.h"

namespace furrow::analysis {
namespace {

bool is_for_threads(ThreadState state) { return state == ThreadState::kPeers; }

void add_datasets(const trace::Trace& trace, const trace::Process& sampled, const Loop& loop,
                  const Stretches& starved, Sites& sites, Starvation& starvation) {
  Profile in_loop;
  Profile by_workers;
  Profile by_helpers;
  read_samples(
      trace, sampled, trace::during(trace.filter.window), [&](const trace::Sample& sample) {
        const uint64_t ns = overlap_of(starved, {sample.start_ns(), sample.time_ns});
        if (ns == 0 || sample.state == ThreadState::kReady) return;
        const Site& site = sites.of(sample.stack);
        if (site.is_in(trace::Task::kDataset)) {
          (sample.thread->twin == loop.thread ? in_loop : by_workers)
              .add({sample.state, site.python}, ns);
        } else if (site.tasks == 0 && site.python != nullptr && !is_for_threads(sample.state)) {
          by_helpers.add({sample.state, site.python}, ns);
        }
      });
  // A dataset that mostly waits for other threads has handed its work to them.
  for (Profile* profile : {&in_loop, &by_workers}) {
    if (2 * profile->ns(is_for_threads) > profile->ns() && 2 * by_helpers.ns() > profile->ns())
      *profile = by_helpers.scaled_to(profile->ns());
  }
  starvation.in_loop.merge(in_loop);
  starvation.by_workers.merge(by_workers);
}

}  // namespace

void Starvation::merge(const Starvation& other) {
  if (other.loss.worst_ns > loss.worst_ns) loader = other.loader;
  loss.merge(other.loss);
  waits_ns += other.waits_ns;
  loop_ns += other.loop_ns;
  in_loop.merge(other.in_loop);
  by_workers.merge(other.by_workers);
  workers = std::max(workers, other.workers);
  by_rank.merge(other.by_rank);
}

Starvation starvation_of(const trace::Trace& trace, const Loop& loop, const Stretches& starved,
                         Sites& sites) {
  Starvation starvation;
  const trace::Process& process = *loop.thread->process;
  // No loader has the first batch ready, and its last call only ends it.
  std::span<const trace::Window> waits = loop[StepPart::kData];
  if (!loop.steps.empty() && !waits.empty() && waits.back().from_ns >= loop.steps.back().to_ns)
    waits = waits.first(waits.size() - 1);
  if (waits.size() < 2 || starved.empty()) return starvation;
  waits = waits.subspan(1);
  starvation.loader = loop.loader;
  for (const trace::Window wait : waits) {
    starvation.waits_ns += wait.length();
    if (const uint64_t ns = overlap_of(starved, wait))
      starvation.loss.add(ns, {loop.thread, wait.from_ns, wait.to_ns});
  }
  starvation.loop_ns =
      std::max(waits.back().to_ns, loop.steps.empty() ? 0 : loop.steps.back().to_ns) -
      waits.front().from_ns;
  if (process.rank.is_known())
    starvation.by_rank.add(process.rank.number, starvation.loss.thread_ns);
  for (const trace::Process& sampled : trace.sampled_processes) {
    if (sampled.stream == process.stream && sampled.rank.number == process.rank.number)
      add_datasets(trace, sampled, loop, starved, sites, starvation);
  }
  starvation.workers =
      rounded(ratio(starvation.by_workers.ns(), sum_of(starved, &trace::Window::length)));
  return starvation;
}

}  // namespace furrow::analysis
