// The memory that the runtime gives a queue for its kernels' stacks and spills.
#include <map>

#include "inprocess/sources/amd/consumer.h"
#include "inprocess/sources/amd/device/runtime.h"
#include "inprocess/sources/amd/device/tracing.h"
#include "inprocess/sources/amd/globals.h"
#include "inprocess/sources/amd/recorder.h"

namespace furrow::amd {
namespace {

struct ScratchChange {
  consumer::MemoryEvent* event = nullptr;
  CorrelationRef id;
  Ticks began = 0;
};

// Between their two events, which come on one thread. By thread and operation.
using ScratchChanges = std::map<std::pair<pthread_t, uint32_t>, ScratchChange>;
using ScratchBlocks = std::map<uint64_t, MemoryChange>;  // by address

// The runtime gives no address. A queue has a main block and another, so its own stands in.
uint64_t scratch_address(const hsa::Queue* queue, uint32_t flags) {
  return reinterpret_cast<uintptr_t>(queue) +
         ((flags & hsa::ScratchEvent::kAlternate) != 0 ? 1 : 0);
}

// A new block takes the place of the old one. With no bytes, there is only the free.
void record_scratch(const MemoryChange& block, Ticks began) {
  ScratchBlocks::node_type old;
  {
    const Locked<ScratchBlocks> blocks;
    old = blocks->extract(block.address);
    if (block.bytes != 0) blocks->emplace(block.address, block);
  }
  if (old) {
    recorder()->change_memory({MemoryAction::kFreeScratch, old.mapped().device, block.address,
                               old.mapped().bytes, block.correlation},
                              began);
  }
  if (block.bytes != 0) recorder()->change_memory(block, old ? recorder()->now() : began);
}

void start_scratch_change(const hsa::ScratchEvent& event) {
  ScratchChange change;
  change.id.acquire();
  change.event = consumer::begin_scratch(event, device_of(event.queue), change.id);
  if (is_recorded(Domain::kAlloc)) change.began = recorder()->now();
  Locked<ScratchChanges>()->insert_or_assign({pthread_self(), event.operation()}, change);
}

void end_scratch_change(const hsa::ScratchEvent& event) {
  const auto entry = Locked<ScratchChanges>()->extract({pthread_self(), event.operation()});
  if (!entry) return;
  const ScratchChange& change = entry.mapped();
  if (change.event != nullptr) consumer::stop_clock(*change.event);
  const Device& gpu = device_of(event.queue);
  if (is_recorded(Domain::kAlloc)) {
    record_scratch(
        {MemoryAction::kAllocateScratch, gpu.number, scratch_address(event.queue, event.flags),
         event.operation() == event.kAllocate ? event.bytes : 0, change.id.correlation},
        change.began);
  }
  if (change.event != nullptr) consumer::end_scratch(change.event, event, gpu);
  change.id.release();
}

hsa::Status on_scratch_event(const hsa::ScratchEvent* event) {
  const size_t slot = event->kind - 1;
  if (slot >= runtime.scratch_events.size()) return hsa::kSuccess;
  (slot % 2 == 0 ? start_scratch_change : end_scratch_change)(*event);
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
  for (const uint32_t flags : {0U, hsa::ScratchEvent::kAlternate}) {
    record_scratch({MemoryAction::kFreeScratch, kHost, scratch_address(queue, flags), 0, 0},
                   recorder()->now());
  }
}

}  // namespace furrow::amd
