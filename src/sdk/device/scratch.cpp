#include "sdk/device/scratch.h"

#include <rocprofiler-sdk/buffer_tracing.h>

#include <unordered_map>

#include "sdk/current_call.h"
#include "sdk/device/open_event.h"
#include "sdk/device/per_process.h"
#include "sdk/device/queues.h"
#include "sdk/device/runtime.h"
#include "sdk/recorder.h"

namespace furrow::sdk::device {
namespace {

struct ScratchChange {
  OpenEvent event;
  HeldId id;
  uint64_t start_ns = 0;
  Ticks began = 0;
};

struct Scratch {
  std::mutex mutex;
  // Between their two events, which come on one thread. By thread and operation.
  std::unordered_map<uint64_t, ScratchChange> under_way;
  std::unordered_map<uint64_t, MemoryChange> recorded;  // by address
};

// The runtime gives no address. A queue has a main block and another, so its own stands in.
uint64_t scratch_address(const hsa::Queue* queue, uint32_t flags) {
  return reinterpret_cast<uintptr_t>(queue) +
         ((flags & ROCPROFILER_SCRATCH_ALLOC_FLAG_ALT) != 0 ? 1 : 0);
}

// A new block takes the place of the old one. With no bytes, there is only the free.
void record_scratch(const MemoryChange& block, Ticks began) {
  auto& scratch = per_process<Scratch>();
  std::unique_lock lock(scratch.mutex);
  const auto old = scratch.recorded.extract(block.address);
  if (block.bytes != 0) scratch.recorded.emplace(block.address, block);
  lock.unlock();
  if (old) {
    recorder()->change_memory({MemoryAction::kFreeScratch, old.mapped().device, block.address,
                               old.mapped().bytes, block.correlation},
                              began);
  }
  if (block.bytes != 0) recorder()->change_memory(block, old ? recorder()->now() : began);
}

rocprofiler_callback_tracing_scratch_memory_data_t payload_of(const hsa::ScratchEvent& event) {
  rocprofiler_callback_tracing_scratch_memory_data_t data{};
  data.size = sizeof data;
  data.agent_id = device_of(event.queue).id;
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

uint64_t change_key(const Thread& thread, int32_t operation) {
  return thread.id * ROCPROFILER_SCRATCH_MEMORY_LAST + static_cast<uint64_t>(operation);
}

void start_scratch_change(Thread& thread, int32_t operation, const hsa::ScratchEvent& event) {
  ScratchChange change{{}, HeldId::take(thread)};
  change.event.open(thread, kScratchMemory, operation);
  change.event.correlate(thread, change.id.correlation);
  change.event.call(thread, ROCPROFILER_CALLBACK_PHASE_ENTER, payload_of(event));
  change.start_ns = thread.clock.now();
  if (is_recorded(Domain::kAlloc)) change.began = recorder()->now();

  auto& scratch = per_process<Scratch>();
  const std::lock_guard lock(scratch.mutex);
  scratch.under_way[change_key(thread, operation)] = std::move(change);
}

void end_scratch_change(Thread& thread, int32_t operation, const hsa::ScratchEvent& event) {
  auto& scratch = per_process<Scratch>();
  std::unique_lock lock(scratch.mutex);
  const auto entry = scratch.under_way.extract(change_key(thread, operation));
  lock.unlock();
  if (!entry) return;

  ScratchChange& change = entry.mapped();
  const auto data = payload_of(event);
  rocprofiler_buffer_tracing_scratch_memory_record_t record{};
  record.agent_id = data.agent_id;
  record.queue_id = data.queue_id;
  record.start_timestamp = change.start_ns;
  record.end_timestamp = thread.clock.now();
  std::memcpy(&record.flags, &event.flags, sizeof record.flags);
  if (is_recorded(Domain::kAlloc)) {
    record_scratch(
        {MemoryAction::kAllocateScratch, device_of(event.queue).number,
         scratch_address(event.queue, event.flags),
         operation == ROCPROFILER_SCRATCH_MEMORY_ALLOC ? event.bytes : 0, change.id.correlation},
        change.began);
  }
  change.event.call(thread, ROCPROFILER_CALLBACK_PHASE_EXIT, data);
  change.event.store(thread, record);
  change.id.release(thread);
}

// Kinds count from 1, in the table's order: the start and the end of each operation.
hsa::Status on_scratch_event(const hsa::ScratchEvent* event) {
  const size_t slot = event->kind - 1;
  if (slot >= runtime.scratch_events.size()) return hsa::kSuccess;
  const int32_t operation = ROCPROFILER_SCRATCH_MEMORY_ALLOC + static_cast<int32_t>(slot / 2);
  (slot % 2 == 0 ? start_scratch_change : end_scratch_change)(Thread::current(), operation, *event);
  const auto& other_tool = runtime.scratch_events[slot];
  return other_tool ? other_tool(event) : hsa::kSuccess;
}

}  // namespace

bool watch_scratch() {
  if (!runtime.scratch_events.back().has_slot()) return false;
  for (const auto& entry : runtime.scratch_events) entry.replace_with(on_scratch_event);
  return true;
}

void forget_scratch_of(const hsa::Queue* queue) {
  if (!is_recorded(Domain::kAlloc)) return;
  for (const uint32_t flags :
       {ROCPROFILER_SCRATCH_ALLOC_FLAG_NONE, ROCPROFILER_SCRATCH_ALLOC_FLAG_ALT}) {
    record_scratch({MemoryAction::kFreeScratch, kHost, scratch_address(queue, flags), 0, 0},
                   recorder()->now());
  }
}

}  // namespace furrow::sdk::device
