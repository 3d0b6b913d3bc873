// What this source tells its one consumer besides the recorder. The consumer, which is the core of
// the SDK, defines these functions and types, and passes the events on to its tools. They are bound
// at link time, so an event costs no indirect call.
#pragma once

#include <atomic>
#include <optional>

#include "inprocess/sources/amd/api/operations.h"
#include "inprocess/sources/amd/correlation.h"
#include "inprocess/sources/amd/device/devices.h"
#include "inprocess/sources/amd/device/loaded_code.h"

namespace furrow::amd {

class WrappedCall;

struct Copy {
  const Device& from;
  const Device& to;
  uint64_t bytes;
};

struct Allocation {
  enum class Action : uint8_t { kAllocate, kFree, kAllocateVirtual, kFreeVirtual };

  Action action;
  const Device& owner;  // kNoDevice for a free, which has no `bytes` either
  uint64_t address;     // 0 until it is allocated, and if that fails
  uint64_t bytes;
};

namespace consumer {

// A runtime's table has arrived. The consumer calls `trace_table` once it knows what it wants.
void take_table(Table table, uint64_t version, uint64_t instance, void* start);
// Whether any tool wants these calls, or may yet.
bool may_want(Table table);

enum class Topic : uint8_t { kKernels, kCopies, kAllocations, kScratch, kCodeObjects };
bool wants(Topic topic);

// Who listens to one operation. The consumer derives from it, and keeps it for good.
struct Subscription {
  std::atomic<bool> has_listeners{false};
};
const Subscription& subscription_to(Table table, size_t id);
// For an operation that has listeners. The consumer makes the call, once.
void trace_call(const WrappedCall& wrapped, const void* const* args, void* result);

// An id is retired once its call has returned and all of its work has been reported.
bool wants_retirements();
void retire(uint64_t correlation);

uint64_t id_of(const Device& device, int32_t driver_node);

// The consumer's state for one kernel or copy, which is used again for later ones.
struct WorkEvents;
WorkEvents& new_work_events();
// Returns whether anybody listens, and only then does `enqueue_kernel` follow.
bool open_kernel(WorkEvents& events);
// Each returns whether a tool wants the end. If so, `end_work` follows, or `refuse_copy`.
bool enqueue_kernel(WorkEvents& events, const Device& device, uint64_t queue_id,
                    const KernelLaunch& kernel);
bool begin_copy(WorkEvents& events, const Copy& copy, CorrelationRef& id);
void refuse_copy(WorkEvents& events);
void end_work(WorkEvents& events, hsa::Times boot_times);
// Whether the tool of this index, or any, is still to hear of the end.
bool awaits_end(const WorkEvents& events, std::optional<size_t> tool);

// A begin gives null if nobody listens. Otherwise its end frees the event.
struct MemoryEvent;
// Reads the time of the end, before the recorder can wait for room in its ring.
void stop_clock(MemoryEvent& event);
MemoryEvent* begin_allocation(const Allocation& allocation, CorrelationRef& id);
void end_allocation(MemoryEvent* event, const Allocation& allocation);
MemoryEvent* begin_scratch(const hsa::ScratchEvent& change, const Device& gpu, CorrelationRef& id);
void end_scratch(MemoryEvent* event, const hsa::ScratchEvent& change, const Device& gpu);

// The unload frees what the load gave.
struct CodeEvents;
CodeEvents* load_code(const LoadedCode& code);
void unload_code(CodeEvents* events);

// As furrow::start_own_thread, for tools that ask to be told of new threads.
bool start_thread(void* (*body)(void*), void* argument);

}  // namespace consumer
}  // namespace furrow::amd
