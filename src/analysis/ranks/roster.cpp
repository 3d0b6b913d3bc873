#include "analysis/ranks/roster.h"

#include <algorithm>

namespace furrow::analysis {
namespace {

uint64_t events_of(const trace::Thread& thread) {
  uint64_t events = 0;
  for (const trace::ChunkEntry& chunk : thread.chunks) events += chunk.events;
  return events;
}

// Where the main thread has no events, the one with most.
const trace::Thread* choose_lead(const trace::Process& process, const trace::Filter& filter) {
  const trace::Thread* lead = nullptr;
  for (const trace::Thread* thread : process.threads) {
    if (thread->chunks.empty() || thread->is_device() || !filter.keeps(*thread)) continue;
    if (thread->tid == process.pid) return thread;
    if (lead == nullptr || events_of(*thread) > events_of(*lead)) lead = thread;
  }
  return lead;
}

}  // namespace

Roster::Roster(const trace::Trace& trace)
    : leads_(trace.processes.size()), job_numbers_(trace.processes.size()) {
  std::vector<const trace::Process*> listed;
  for (const trace::Process& process : trace.processes) {
    if (process.rank.is_known()) leads_[process.index] = choose_lead(process, trace.filter);
    if (leads_[process.index] == nullptr) continue;
    listed.push_back(&process);
    for (const trace::Thread* thread : process.threads) events_ += events_of(*thread);
  }
  std::ranges::stable_sort(listed, {}, &trace::Process::start_ns);

  std::vector<const trace::Process*> together;
  uint64_t end_ns = 0;
  for (const trace::Process* process : listed) {
    if (process->start_ns > end_ns) enrol(std::exchange(together, {}));
    together.push_back(process);
    end_ns = std::max(end_ns, process->end_ns);
  }
  enrol(together);
}

// Ranks whose clocks are far apart are still one job, so only a rank that comes again begins
// another.
void Roster::enrol(const std::vector<const trace::Process*>& together) {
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
    const trace::Thread*& lead = job.leads[rank];
    if (lead == nullptr || events_of(*lead_of(*process)) > events_of(*lead))
      lead = lead_of(*process);
  }
}

}  // namespace furrow::analysis
