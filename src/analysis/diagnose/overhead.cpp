#include <algorithm>

#include "analysis/diagnose/stages.h"

namespace furrow::analysis {
namespace {

bool is_read(const trace::Process& process, const trace::Filter& filter) {
  return !filter.chooses_threads() || process.has_thread_in(filter);
}

// Of getting Furrow into each process and thread, and out again. The trace has a measured figure
// only where there were many. Otherwise each counts with what bench/ finds.
uint64_t cost_of_processes(const trace::Trace& trace) {
  constexpr uint64_t kProcessNs = 150'000;
  constexpr uint64_t kThreadNs = 50'000;
  uint64_t all_ns = 0;
  uint64_t read_ns = 0;
  for (const trace::Process& process : trace.processes) {
    const auto threads = std::ranges::count(process.threads, false, &trace::Thread::is_device);
    const uint64_t ns = kProcessNs + kThreadNs * static_cast<uint64_t>(threads);
    all_ns += ns;
    if (is_read(process, trace.filter) && trace.filter.window.holds(process.start_ns))
      read_ns += ns;
  }
  uint64_t measured_ns = 0;
  for (const trace::NoticeEntry& notice : trace.notices) {
    if (notice.is(Notice::kStartCost)) measured_ns += 1000 * notice.count;
  }
  if (measured_ns == 0) return read_ns;
  const double part = all_ns != 0 ? ratio(read_ns, all_ns)
                                  : ratio(trace.period().length(), trace.end_ns - trace.start_ns);
  return rounded(real(measured_ns) * part);
}

// From the start of the recording to that of its first process, and from the end of its last to
// its own. A longer time than `record` needs is the program's: loading its libraries, or a script
// around it.
uint64_t cost_of_launch(const trace::Trace& trace) {
  constexpr uint64_t kLongestNs = 5'000'000;
  if (trace.kept_from_ns != 0) return 0;
  trace::Window program{trace.end_ns, trace.start_ns};
  const auto& processes = trace.processes.empty() ? trace.sampled_processes : trace.processes;
  for (const trace::Process& process : processes) {
    program = {std::min(program.from_ns, process.start_ns),
               std::max(program.to_ns, process.end_ns)};
  }
  const auto read_part = [period = trace.period()](uint64_t from_ns, uint64_t to_ns) {
    return period.clamp(std::max(from_ns, to_ns)) - period.clamp(from_ns);
  };
  const uint64_t before_ns =
      read_part(trace.start_ns, std::min(program.from_ns, trace.start_ns + kLongestNs));
  const bool ends_with_program = !processes.empty() && program.to_ns + kLongestNs >= trace.end_ns;
  return before_ns + (ends_with_program ? read_part(program.to_ns, trace.end_ns) : 0);
}

}  // namespace

Overhead overhead_of(const trace::Trace& trace, const Accounts& accounts) {
  // In readings of the clock, as bench/ finds them.
  constexpr double kAnnotationCost = 1.2;
  constexpr double kCallbackCost = 7;
  constexpr double kUsualClockNs = 10;

  Overhead overhead;
  uint64_t most_ns = 0;  // on one thread
  for (const auto& [thread, account] : accounts.threads) {
    const trace::Cost& cost = trace.streams[thread->process->stream].cost;
    const double clock_ns = cost.clock_ps == 0 ? kUsualClockNs : real(cost.clock_ps) / 1000;
    const auto ns = static_cast<uint64_t>(clock_ns * (real(account.annotations) * kAnnotationCost +
                                                      real(account.callbacks) * kCallbackCost));
    overhead.events += account.annotations + account.callbacks;
    overhead.recording_ns += ns;
    overhead.waiting_ns += account.held_up_ns;
    most_ns = std::max(most_ns, ns + account.held_up_ns);
  }
  overhead.samples = accounts.samples.cpu_samples;
  overhead.sampling_ns = accounts.samples.cost_ns;
  most_ns += accounts.samples.most_cost_ns;
  overhead.processes_ns = cost_of_processes(trace);
  overhead.launch_ns = cost_of_launch(trace);
  overhead.recording_ns += overhead.sampling_ns + overhead.processes_ns + overhead.launch_ns;
  // Whoever starts a process mostly waits for it, so a rank's first thread may have paid all.
  most_ns += overhead.processes_ns / trace.streams.size() + overhead.launch_ns;
  overhead.share = std::min(ratio(most_ns, trace.period().length()), 1.0);
  for (const trace::Stream& stream : trace.streams) {
    if (stream.cost.collector_ns == 0) continue;
    overhead.collector_ns = overhead.collector_ns.value_or(0) + stream.cost.collector_ns;
  }
  return overhead;
}

}  // namespace furrow::analysis
