#include "sdk/device/work.h"

#include <rocprofiler-sdk/buffer_tracing.h>

#include "ring/clock.h"
#include "sdk/device/runtime.h"
#include "sdk/recorder.h"

namespace furrow::sdk::device {
namespace {

std::optional<hsa::Times> ask_for_times(const Work& work) {
  const bool is_stamped = work.facts.stamps.device_ticks.end != 0;
  hsa::Times ticks{};
  if (work.facts.sort == Work::Sort::kKernel) {
    if (!is_stamped ||
        runtime.profiling_get_dispatch_time(work.facts.agent, work.signal, &ticks) != hsa::kSuccess)
      return std::nullopt;
  } else if ((work.facts.sort == Work::Sort::kHostCopy && !is_stamped) ||
             runtime.profiling_get_async_copy_time(work.signal, &ticks) != hsa::kSuccess) {
    return std::nullopt;
  }
  return ticks;
}

void report_kernel(Thread& thread, Work& work) {
  rocprofiler_buffer_tracing_kernel_dispatch_record_t record{};
  record.start_timestamp = work.dispatch.start_timestamp = work.facts.boot_times.start;
  record.end_timestamp = work.dispatch.end_timestamp = work.facts.boot_times.end;
  record.dispatch_info = work.dispatch.dispatch_info;
  work.end.call(thread, ROCPROFILER_CALLBACK_PHASE_NONE, work.dispatch);
  work.end.store(thread, record);
}

void report_copy(Thread& thread, Work& work) {
  rocprofiler_buffer_tracing_memory_copy_record_t record{};
  record.start_timestamp = work.copy.start_timestamp = work.facts.boot_times.start;
  record.end_timestamp = work.copy.end_timestamp = work.facts.boot_times.end;
  record.dst_agent_id = work.copy.dst_agent_id;
  record.src_agent_id = work.copy.src_agent_id;
  record.bytes = work.copy.bytes;
  work.end.call(thread, ROCPROFILER_CALLBACK_PHASE_EXIT, work.copy);
  work.end.store(thread, record);
}

}  // namespace

void Work::read_times(HostClock& clock) {
  facts.stamps.device_ticks = hsa::Signal::at(signal).device_ticks;
  if (facts.sort == Sort::kUnheard) return;

  const std::optional<hsa::Times> ticks = ask_for_times(*this);
  if (facts.program_times_copies) facts.stamps.copy_times = ticks;
  const hsa::Times bounds{facts.submitted_ns, ring::monotonic_ns()};
  clock.refresh(bounds.end);
  facts.times = ticks ? clock.from_runtime(*ticks, bounds) : bounds;
  facts.boot_times = clock.to_boot_time(facts.times);
}

void Work::report(Thread& thread) {
  if (facts.ticket != 0) recorder()->complete(facts.ticket, facts.times.start, facts.times.end);
  if (!end.is_heard()) return;
  end.continue_on(thread);
  if (facts.sort == Sort::kKernel) {
    report_kernel(thread, *this);
  } else {
    report_copy(thread, *this);
  }
}

}  // namespace furrow::sdk::device
