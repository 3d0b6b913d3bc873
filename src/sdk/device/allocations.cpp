#include "sdk/device/allocations.h"

#include <rocprofiler-sdk/buffer_tracing.h>

#include "sdk/current_call.h"
#include "sdk/device/devices.h"
#include "sdk/device/open_event.h"
#include "sdk/device/runtime.h"
#include "sdk/recorder.h"

namespace furrow::sdk::device {
namespace {

// `change` makes the call, and sets the address if it has allocated.
template <typename Change>
hsa::Status trace_change(rocprofiler_memory_allocation_operation_t operation, const Device& owner,
                         uint64_t address, uint64_t bytes, Change change) {
  Thread& thread = Thread::current();
  OpenEvent event;
  event.open(thread, kMemoryAllocation, operation);
  const bool is_for_recorder = is_recorded(Domain::kAlloc);
  if (!is_for_recorder && !event.is_heard()) return change(address);

  const HeldId id = HeldId::take(thread);
  rocprofiler_callback_tracing_memory_allocation_data_t data{sizeof data, 0,         0,
                                                             owner.id,    {address}, bytes};
  event.correlate(thread, id.correlation);
  event.call(thread, ROCPROFILER_CALLBACK_PHASE_ENTER, data);

  rocprofiler_buffer_tracing_memory_allocation_record_t record{};
  const Ticks began = is_for_recorder ? recorder()->now() : 0;
  record.start_timestamp = data.start_timestamp = thread.clock.now();
  const hsa::Status status = change(address);
  record.end_timestamp = data.end_timestamp = thread.clock.now();

  if (is_for_recorder && status == hsa::kSuccess && address != 0) {
    const bool frees = operation == ROCPROFILER_MEMORY_ALLOCATION_FREE ||
                       operation == ROCPROFILER_MEMORY_ALLOCATION_VMEM_FREE;
    recorder()->change_memory({frees ? MemoryAction::kFree : MemoryAction::kAllocate, owner.number,
                               address, bytes, id.correlation},
                              began);
  }
  record.agent_id = owner.id;
  record.address = data.address = {address};
  record.allocation_size = bytes;
  event.call(thread, ROCPROFILER_CALLBACK_PHASE_EXIT, data);
  event.store(thread, record);
  id.release(thread);
  return status;
}

template <typename Allocate>
hsa::Status trace_allocation(rocprofiler_memory_allocation_operation_t operation, hsa::Handle pool,
                             size_t bytes, const uint64_t* result, Allocate allocate) {
  return trace_change(operation, owner_of(pool), 0, bytes, [&](uint64_t& address) {
    const hsa::Status status = allocate();
    if (status == hsa::kSuccess && result != nullptr) address = *result;
    return status;
  });
}

hsa::Status allocate_in_region(hsa::Handle region, size_t bytes, uint64_t* address) {
  return trace_allocation(ROCPROFILER_MEMORY_ALLOCATION_ALLOCATE, region, bytes, address,
                          [&] { return runtime.memory_allocate(region, bytes, address); });
}

hsa::Status allocate_in_pool(hsa::Handle pool, size_t bytes, uint32_t flags, uint64_t* address) {
  return trace_allocation(ROCPROFILER_MEMORY_ALLOCATION_ALLOCATE, pool, bytes, address, [&] {
    return runtime.memory_pool_allocate(pool, bytes, flags, address);
  });
}

hsa::Status allocate_handle(hsa::Handle pool, size_t bytes, uint32_t type, uint64_t flags,
                            uint64_t* handle) {
  return trace_allocation(ROCPROFILER_MEMORY_ALLOCATION_VMEM_ALLOCATE, pool, bytes, handle, [&] {
    return runtime.vmem_handle_create(pool, bytes, type, flags, handle);
  });
}

template <auto kFree, rocprofiler_memory_allocation_operation_t kOperation>
void watch_frees() {
  if (!(runtime.*kFree)) return;
  (runtime.*kFree).replace_with([](uint64_t address) {
    return trace_change(kOperation, kNoDevice, address, 0, runtime.*kFree);
  });
}

}  // namespace

void watch_allocations() {
  runtime.memory_allocate.replace_with(allocate_in_region);
  runtime.memory_pool_allocate.replace_with(allocate_in_pool);
  if (runtime.vmem_handle_create) runtime.vmem_handle_create.replace_with(allocate_handle);
  watch_frees<&hsa::Functions::memory_free, ROCPROFILER_MEMORY_ALLOCATION_FREE>();
  watch_frees<&hsa::Functions::memory_pool_free, ROCPROFILER_MEMORY_ALLOCATION_FREE>();
  watch_frees<&hsa::Functions::vmem_handle_release, ROCPROFILER_MEMORY_ALLOCATION_VMEM_FREE>();
}

}  // namespace furrow::sdk::device
