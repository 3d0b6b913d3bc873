#include "analysis/diagnose/ranks/job_index.h"

#include <algorithm>

#include "analysis/reading.h"

namespace furrow::analysis {
namespace {

// Where the main thread has no events, the one with most.
const trace::Thread* choose_main_thread(const trace::Process& process,
                                        const trace::Filter& filter) {
  const trace::Thread* main_thread = nullptr;
  for (const trace::Thread* thread : process.threads) {
    if (thread->chunks.empty() || thread->is_device() || !filter.keeps(*thread)) continue;
    if (thread->tid == process.pid) return thread;
    if (main_thread == nullptr || event_count(*thread) > event_count(*main_thread))
      main_thread = thread;
  }
  return main_thread;
}

}  // namespace

JobIndex::JobIndex(const trace::Trace& trace)
    : main_threads_(trace.processes.size()), job_numbers_(trace.processes.size()) {
  std::vector<const trace::Process*> listed;
  for (const trace::Process& process : trace.processes) {
    if (process.rank.is_known())
      main_threads_[process.index] = choose_main_thread(process, trace.filter);
    if (main_threads_[process.index] == nullptr) continue;
    listed.push_back(&process);
    for (const trace::Thread* thread : process.threads) events_ += event_count(*thread);
  }
  std::ranges::stable_sort(listed, {}, &trace::Process::start_ns);

  std::vector<const trace::Process*> together;
  uint64_t end_ns = 0;
  for (const trace::Process* process : listed) {
    if (process->start_ns > end_ns) add_concurrent(std::exchange(together, {}));
    together.push_back(process);
    end_ns = std::max(end_ns, process->end_ns);
  }
  add_concurrent(together);
}

// Ranks whose clocks are far apart are still one job, so only a rank that comes again begins
// another.
void JobIndex::add_concurrent(const std::vector<const trace::Process*>& together) {
  if (together.empty()) return;
  const auto comes_again = [this](const trace::Process* process) {
    return jobs_.back().has(process->rank.number);
  };
  if (jobs_.empty() || std::ranges::any_of(together, comes_again)) jobs_.emplace_back();
  Job& job = jobs_.back();
  for (const trace::Process* process : together) {
    const auto [rank, of] = process->rank;
    job_numbers_[process->index] = jobs_.size() - 1;
    job.size = std::max({job.size, rank + 1, of});
    job.is_listed.resize(job.size);
    job.is_listed[rank] = true;
    const trace::Thread*& main_thread = job.main_threads[rank];
    if (main_thread == nullptr ||
        event_count(*main_thread_of(*process)) > event_count(*main_thread))
      main_thread = main_thread_of(*process);
  }
}

}  // namespace furrow::analysis
