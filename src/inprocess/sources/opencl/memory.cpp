// Buffers, images, pipes and shared virtual memory, as allocations.
#include "inprocess/sources/opencl/calls.h"
#include "inprocess/sources/opencl/devices.h"
#include "inprocess/sources/opencl/driver.h"
#include "inprocess/sources/opencl/regions.h"

namespace furrow::opencl {
namespace {

constinit Regions shared_memory;

void record_change(MemoryAction action, const void* address, Regions::Facts facts, Ticks began) {
  recorder->change_memory(
      {action, facts.device, word_of(address), facts.bytes, current_correlation()}, began);
}

// A release frees nothing while commands or sub-buffers still use the object.
void on_destroyed(cl_mem object, void* facts) {
  record_change(MemoryAction::kFree, object, *static_cast<Regions::Facts*>(facts), recorder->now());
  std::free(facts);
}

void note_object(cl_context context, cl_mem object, Ticks began) {
  const auto get = driver.clGetMemObjectInfo;
  if (object == nullptr || ask<cl_mem>(get, object, kMemAssociatedObject) != nullptr) return;
  const Device* device = device_of(context);
  if (device == nullptr) return;
  const bool is_hosts =
      (ask<cl_ulong>(get, object, kMemFlags) & (kMemUseHostPtr | kMemAllocHostPtr)) != 0;
  const Regions::Facts facts{ask<size_t>(get, object, kMemSize), is_hosts ? kHost : device->number};
  record_change(MemoryAction::kAllocate, object, facts, began);

  auto* kept = static_cast<Regions::Facts*>(std::malloc(sizeof facts));
  if (kept == nullptr) return;
  *kept = facts;
  const auto callback = reinterpret_cast<Callback>(on_destroyed);
  if (driver.clSetMemObjectDestructorCallback(object, callback, kept) != kSuccess) std::free(kept);
}

template <auto kMember, typename... Rest>
cl_mem create_object(cl_context context, Rest... rest) {
  const Ticks began = recorder->now();
  cl_mem object = (driver.*kMember)(context, rest...);
  note_object(context, object, began);
  return object;
}

template <auto... kMembers>
void watch_creators(Dispatch& table) {
  ((table.*kMembers = create_object<kMembers>), ...);
}

void* allocate_shared(cl_context context, cl_ulong flags, size_t bytes, cl_uint alignment) {
  const Ticks began = recorder->now();
  void* address = driver.clSVMAlloc(context, flags, bytes, alignment);
  if (const Device* device = address != nullptr ? device_of(context) : nullptr) {
    shared_memory.add(address, bytes, {bytes, device->number});
    record_change(MemoryAction::kAllocate, address, {bytes, device->number}, began);
  }
  return address;
}

void free_shared(cl_context context, void* address) {
  const Ticks began = recorder->now();
  const Regions::Facts facts = shared_memory.take(address);
  driver.clSVMFree(context, address);
  if (facts.bytes != 0) record_change(MemoryAction::kFree, address, facts, began);
}

// A function of the program's frees with clSVMFree.
cl_int enqueue_free(cl_command_queue queue, cl_uint count, void** addresses, Callback own_function,
                    void* data, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  const Ticks began = recorder->now();
  const cl_int status = driver.clEnqueueSVMFree(queue, count, addresses, own_function, data,
                                                wait_count, waits, event);
  if (status != kSuccess || own_function != nullptr) return status;
  for (const void* address : std::span(addresses, count)) {
    if (const Regions::Facts facts = shared_memory.take(address); facts.bytes != 0)
      record_change(MemoryAction::kFree, address, facts, began);
  }
  return status;
}

}  // namespace

uint64_t shared_bytes_at(const void* address) { return shared_memory.find(address).bytes; }

void watch_memory(Dispatch& table) {
  table.clSVMAlloc = allocate_shared;
  table.clSVMFree = free_shared;
  table.clEnqueueSVMFree = enqueue_free;
  if (!recorder->records(Domain::kAlloc)) return;
  watch_creators<&Dispatch::clCreateBuffer, &Dispatch::clCreateBufferWithProperties,
                 &Dispatch::clCreateImage, &Dispatch::clCreateImageWithProperties,
                 &Dispatch::clCreateImage2D, &Dispatch::clCreateImage3D, &Dispatch::clCreatePipe>(
      table);
}

}  // namespace furrow::opencl
