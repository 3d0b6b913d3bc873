// Tells tools of allocations and of scratch memory.
#include <rocprofiler-sdk/buffer_tracing.h>

#include <memory>

#include "rocprofiler/sdk/amd/open_event.h"

namespace furrow::amd::consumer {

using namespace sdk;

struct MemoryEvent : OpenEvent {
  uint64_t start_ns = 0;
  uint64_t end_ns = 0;
};

namespace {

// By Allocation::Action.
constexpr std::array kAllocationOperations = {
    ROCPROFILER_MEMORY_ALLOCATION_ALLOCATE, ROCPROFILER_MEMORY_ALLOCATION_FREE,
    ROCPROFILER_MEMORY_ALLOCATION_VMEM_ALLOCATE, ROCPROFILER_MEMORY_ALLOCATION_VMEM_FREE};

rocprofiler_callback_tracing_memory_allocation_data_t payload_of(const Allocation& allocation,
                                                                 hsa::Times times) {
  return {sizeof(payload_of(allocation, times)),
          times.start,
          times.end,
          {allocation.owner.id},
          {allocation.address},
          allocation.bytes};
}

rocprofiler_callback_tracing_scratch_memory_data_t payload_of(const hsa::ScratchEvent& event,
                                                              const Device& gpu) {
  rocprofiler_callback_tracing_scratch_memory_data_t data{};
  data.size = sizeof data;
  data.agent_id = {gpu.id};
  data.queue_id = {event.queue->id};
  static_assert(sizeof data.flags == sizeof event.flags);
  std::memcpy(&data.flags, &event.flags, sizeof data.flags);  // it may have several
  data.args_kind = static_cast<hsa_amd_tool_event_kind_t>(event.kind);
  if (event.kind == HSA_AMD_TOOL_EVENT_SCRATCH_ALLOC_START) {
    data.args.alloc_start = {event.dispatch_id};
  } else if (event.kind == HSA_AMD_TOOL_EVENT_SCRATCH_ALLOC_END) {
    data.args.alloc_end = {event.dispatch_id, event.bytes, event.slots};
  }
  return data;
}

template <typename Payload>
MemoryEvent* begin_memory_event(const KindSpec& kind, int32_t operation, CorrelationRef& id,
                                const Payload& payload) {
  OpenEvent event;
  if (!event.open(kind, operation)) return nullptr;
  event.correlate(id.acquire());
  event.call(ROCPROFILER_CALLBACK_PHASE_ENTER, payload);
  return new MemoryEvent{std::move(event), Thread::current().clock.now()};
}

}  // namespace

void stop_clock(MemoryEvent& event) { event.end_ns = Thread::current().clock.now(); }

MemoryEvent* begin_allocation(const Allocation& allocation, CorrelationRef& id) {
  return begin_memory_event(kMemoryAllocation,
                            kAllocationOperations[static_cast<size_t>(allocation.action)], id,
                            payload_of(allocation, {}));
}

void end_allocation(MemoryEvent* event, const Allocation& allocation) {
  const std::unique_ptr<MemoryEvent> ending(event);
  const auto data = payload_of(allocation, {event->start_ns, event->end_ns});
  rocprofiler_buffer_tracing_memory_allocation_record_t record{};
  record.agent_id = data.agent_id;
  record.address = data.address;
  record.allocation_size = data.allocation_size;
  event->finish(ROCPROFILER_CALLBACK_PHASE_EXIT, data, record,
                {data.start_timestamp, data.end_timestamp});
}

MemoryEvent* begin_scratch(const hsa::ScratchEvent& change, const Device& gpu, CorrelationRef& id) {
  const int32_t operation =
      ROCPROFILER_SCRATCH_MEMORY_ALLOC + static_cast<int32_t>(change.operation());
  return begin_memory_event(kScratchMemory, operation, id, payload_of(change, gpu));
}

void end_scratch(MemoryEvent* event, const hsa::ScratchEvent& change, const Device& gpu) {
  const std::unique_ptr<MemoryEvent> ending(event);
  const auto data = payload_of(change, gpu);
  rocprofiler_buffer_tracing_scratch_memory_record_t record{};
  record.agent_id = data.agent_id;
  record.queue_id = data.queue_id;
  std::memcpy(&record.flags, &change.flags, sizeof record.flags);
  event->finish(ROCPROFILER_CALLBACK_PHASE_EXIT, data, record, {event->start_ns, event->end_ns});
}

}  // namespace furrow::amd::consumer
