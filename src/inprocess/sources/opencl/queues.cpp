#include "inprocess/sources/opencl/queues.h"

#include "inprocess/sources/opencl/driver.h"
#include "inprocess/support/registry.h"

namespace furrow::opencl {
namespace {

constinit Registry<Queue> queues;
constinit std::atomic<uint64_t> queues_made{0};

enum class Profiling : uint8_t { kOff, kPrograms, kHidden };

Queue* note_queue(cl_command_queue handle, cl_device_id device, Profiling profiling) {
  auto* entry = handle != nullptr ? queues.find_or_add(word_of(handle), "") : nullptr;
  if (entry == nullptr) return nullptr;
  Queue& queue = entry->value;
  queue.device = device_of(device);
  if (queue.device != nullptr && profiling == Profiling::kOff) {
    recorder->remark(Notice::kNotRecorded, "the work of OpenCL queues that cannot be profiled");
    queue.device = nullptr;
  }
  queue.number = ++queues_made;
  if (queue.device != nullptr)
    recorder->describe_stream(queue.device->number, queue.number, word_of(handle));
  queue.hides_profiling = profiling == Profiling::kHidden;
  queue.has_other_list = false;
  return &queue;
}

Profiling profiling_in(cl_ulong flags) {
  return (flags & kQueueProfilingEnable) != 0 ? Profiling::kPrograms : Profiling::kOff;
}

bool can_take_profiling(cl_ulong flags) {
  return (flags & (kQueueProfilingEnable | kQueueOnDevice)) == 0;
}

// Here and below, a failure is tried again in the program's own words, so that it gets its own
// error.
cl_command_queue create_queue(cl_context context, cl_device_id device, cl_ulong flags,
                              cl_int* error) {
  if (can_take_profiling(flags)) {
    if (auto* handle =
            driver.clCreateCommandQueue(context, device, flags | kQueueProfilingEnable, error)) {
      note_queue(handle, device, Profiling::kHidden);
      return handle;
    }
  }
  cl_command_queue handle = driver.clCreateCommandQueue(context, device, flags, error);
  note_queue(handle, device, profiling_in(flags));
  return handle;
}

using QueueMaker = decltype(Dispatch::clCreateCommandQueueWithProperties);

cl_command_queue create_queue_with(QueueMaker make, cl_context context, cl_device_id device,
                                   const cl_ulong* list, cl_int* error) {
  size_t end = 0;
  while (list != nullptr && list[end] != 0) end += 2;
  size_t flags_at = 0;
  while (flags_at < end && list[flags_at] != kQueueProperties) flags_at += 2;
  const cl_ulong flags = flags_at < end ? list[flags_at + 1] : 0;

  if (decltype(Queue::list) own{}; can_take_profiling(flags) && end + 2 < own.size()) {
    std::copy_n(list, end, own.begin());
    own[flags_at] = kQueueProperties;
    own[flags_at + 1] = flags | kQueueProfilingEnable;
    if (auto* handle = make(context, device, own.data(), error)) {
      if (Queue* queue = note_queue(handle, device, Profiling::kHidden)) {
        queue->has_other_list = true;
        queue->list_size = list != nullptr ? end + 1 : 0;
        std::copy_n(list, queue->list_size, queue->list.begin());
      }
      return handle;
    }
  }
  cl_command_queue handle = make(context, device, list, error);
  note_queue(handle, device, profiling_in(flags));
  return handle;
}

cl_command_queue create_queue_from_list(cl_context context, cl_device_id device,
                                        const cl_ulong* list, cl_int* error) {
  return create_queue_with(driver.clCreateCommandQueueWithProperties, context, device, list, error);
}

constinit std::array<std::atomic<QueueMaker>, 4> drivers_makers{};

template <size_t kAt>
cl_command_queue create_queue_in_driver(cl_context context, cl_device_id device,
                                        const cl_ulong* list, cl_int* error) {
  return create_queue_with(drivers_makers[kAt], context, device, list, error);
}

cl_int get_queue_info(cl_command_queue handle, cl_uint question, size_t room, void* value,
                      size_t* size) {
  const Queue* queue = find_queue(handle);
  if (size_t ignored = 0;
      queue != nullptr && queue->has_other_list && question == kQueuePropertiesArray &&
      driver.clGetCommandQueueInfo(handle, question, 0, nullptr, &ignored) == kSuccess) {
    return reply(std::as_bytes(std::span(queue->list).first(queue->list_size)), room, value, size);
  }
  const cl_int status = driver.clGetCommandQueueInfo(handle, question, room, value, size);
  if (status == kSuccess && question == kQueueProperties && value != nullptr && queue != nullptr &&
      queue->hides_profiling) {
    *static_cast<cl_ulong*>(value) &= ~kQueueProfilingEnable;
  }
  return status;
}

// OpenCL 1.0's way to change a queue.
cl_int set_queue_flags(cl_command_queue handle, cl_ulong flags, cl_bool enable, cl_ulong* old) {
  Queue* queue = find_queue(handle);
  if (queue == nullptr || (queue->device == nullptr && !queue->hides_profiling))
    return driver.clSetCommandQueueProperty(handle, flags, enable, old);
  const cl_int status =
      driver.clSetCommandQueueProperty(handle, flags & ~kQueueProfilingEnable, enable, old);
  if (status != kSuccess) return status;
  if (old != nullptr && queue->hides_profiling) *old &= ~kQueueProfilingEnable;
  if ((flags & kQueueProfilingEnable) != 0) queue->hides_profiling = enable == 0;
  return status;
}

Queue* queue_of(cl_event event) {
  return find_queue(ask<cl_command_queue>(driver.clGetEventInfo, event, kEventCommandQueue));
}

cl_int get_profiling_info(cl_event event, cl_uint question, size_t room, void* value,
                          size_t* size) {
  const Queue* queue = queue_of(event);
  if (queue != nullptr && queue->hides_profiling) return kProfilingInfoNotAvailable;
  return driver.clGetEventProfilingInfo(event, question, room, value, size);
}

void collect(cl_command_queue handle) {
  if (Queue* queue = find_queue(handle)) queue->commands.collect();
}

cl_int get_event_info(cl_event event, cl_uint question, size_t room, void* value, size_t* size) {
  if (Queue* queue = question == kEventReferenceCount ? queue_of(event) : nullptr)
    return queue->commands.get_reference_count(event, room, value, size);
  const cl_int status = driver.clGetEventInfo(event, question, room, value, size);
  if (status == kSuccess && question == kEventExecutionStatus && value != nullptr &&
      *static_cast<cl_int*>(value) <= kComplete) {
    if (Queue* queue = queue_of(event)) queue->commands.collect(event);
  }
  return status;
}

// The queues are found first, since a callback of the program's may release an event.
cl_int wait_for_events(cl_uint count, const cl_event* events) {
  std::array<Queue*, 16> owners{};
  const size_t known = events != nullptr ? std::min<size_t>(count, owners.size()) : 0;
  const cl_event* newest = events + (known != 0 ? count - known : 0);
  std::transform(newest, newest + known, owners.begin(), queue_of);
  const cl_int status = driver.clWaitForEvents(count, events);
  for (size_t at = 0; at < known; ++at) {
    if (owners[at] != nullptr) owners[at]->commands.collect(newest[at]);
  }
  return status;
}

cl_int finish_queue(cl_command_queue handle) {
  const cl_int status = driver.clFinish(handle);
  collect(handle);
  return status;
}

cl_int release_queue(cl_command_queue handle) {
  collect(handle);
  return driver.clReleaseCommandQueue(handle);
}

}  // namespace

Queue* find_queue(cl_command_queue handle) {
  auto* entry = queues.find(word_of(handle), "");
  return entry != nullptr ? &entry->value : nullptr;
}

void* watch_queue_maker(void* function) {
  constexpr std::array<QueueMaker, drivers_makers.size()> kOwn = {
      create_queue_in_driver<0>, create_queue_in_driver<1>, create_queue_in_driver<2>,
      create_queue_in_driver<3>};
  const auto maker = reinterpret_cast<QueueMaker>(function);
  for (size_t at = 0; at < kOwn.size(); ++at) {
    if (QueueMaker held = nullptr;
        drivers_makers[at].compare_exchange_strong(held, maker) || held == maker)
      return reinterpret_cast<void*>(kOwn[at]);
  }
  return nullptr;
}

void watch_queues(Dispatch& table) {
  table.clCreateCommandQueue = create_queue;
  table.clCreateCommandQueueWithProperties = create_queue_from_list;
  table.clGetCommandQueueInfo = get_queue_info;
  table.clSetCommandQueueProperty = set_queue_flags;
  table.clReleaseCommandQueue = release_queue;
  table.clGetEventInfo = get_event_info;
  table.clGetEventProfilingInfo = get_profiling_info;
  table.clWaitForEvents = wait_for_events;
  table.clFinish = finish_queue;
}

}  // namespace furrow::opencl
