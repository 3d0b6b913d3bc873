// Allocations and frees: from regions, from pools, and of virtual memory's handles.
#include <tuple>

#include "inprocess/sources/amd/consumer.h"
#include "inprocess/sources/amd/device/runtime.h"
#include "inprocess/sources/amd/device/tracing.h"
#include "inprocess/sources/amd/recorder.h"

namespace furrow::amd {
namespace {

using enum Allocation::Action;

// `change` makes the call, and sets the address if it has allocated.
template <typename Change>
hsa::Status trace_change(Allocation allocation, Change change) {
  const bool is_for_recorder = is_recorded(Domain::kAlloc);
  CorrelationRef id;
  if (is_for_recorder) id.acquire();
  consumer::MemoryEvent* event = consumer::begin_allocation(allocation, id);
  const Ticks began = is_for_recorder ? recorder()->now() : 0;
  const hsa::Status status = change(allocation.address);
  if (event != nullptr) consumer::stop_clock(*event);

  if (is_for_recorder && status == hsa::kSuccess && allocation.address != 0) {
    const bool frees = allocation.action == kFree || allocation.action == kFreeVirtual;
    recorder()->change_memory(
        {frees ? MemoryAction::kFree : MemoryAction::kAllocate, allocation.owner.number,
         allocation.address, allocation.bytes, id.correlation},
        began);
  }
  if (event != nullptr) consumer::end_allocation(event, allocation);
  id.release();
  return status;
}

// Each takes a pool or region and a size first, and a place for the result last.
template <auto kEntry, Allocation::Action kAction>
void watch_allocator() {
  if (!(runtime.*kEntry)) return;
  (runtime.*kEntry).replace_with([](hsa::Handle pool, size_t bytes, auto... rest) {
    const uint64_t* result = std::get<uint64_t*>(std::tuple(rest...));
    return trace_change({kAction, owner_of(pool), 0, bytes}, [&](uint64_t& address) {
      const hsa::Status status = (runtime.*kEntry)(pool, bytes, rest...);
      if (status == hsa::kSuccess && result != nullptr) address = *result;
      return status;
    });
  });
}

template <auto kEntry, Allocation::Action kAction>
void watch_frees() {
  if (!(runtime.*kEntry)) return;
  (runtime.*kEntry).replace_with([](uint64_t address) {
    return trace_change({kAction, kNoDevice, address, 0}, runtime.*kEntry);
  });
}

}  // namespace

void watch_allocations() {
  watch_allocator<&hsa::Functions::memory_allocate, kAllocate>();
  watch_allocator<&hsa::Functions::memory_pool_allocate, kAllocate>();
  watch_allocator<&hsa::Functions::vmem_handle_create, kAllocateVirtual>();
  watch_frees<&hsa::Functions::memory_free, kFree>();
  watch_frees<&hsa::Functions::memory_pool_free, kFree>();
  watch_frees<&hsa::Functions::vmem_handle_release, kFreeVirtual>();
}

}  // namespace furrow::amd
