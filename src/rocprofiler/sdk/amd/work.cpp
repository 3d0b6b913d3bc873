// Tells tools of devices, and of their kernels and copies.
#include <rocprofiler-sdk/buffer_tracing.h>

#include "inprocess/support/warning.h"
#include "rocprofiler/sdk/agents.h"
#include "rocprofiler/sdk/amd/open_event.h"

namespace furrow::amd::consumer {

using namespace sdk;

struct WorkEvents {
  OpenEvent enqueue;
  OpenEvent end;
  bool is_kernel = false;
  rocprofiler_callback_tracing_kernel_dispatch_data_t dispatch{};
  rocprofiler_callback_tracing_memory_copy_data_t copy{};
};

bool wants(Topic topic) {
  constexpr std::array kByTopic = {kKernelDispatch, kMemoryCopy, kMemoryAllocation, kScratchMemory,
                                   kCodeObject};
  return is_routed(kByTopic[static_cast<size_t>(topic)]);
}

bool wants_retirements() { return retirement_route.shape() != Route::Shape::kNobody; }

void retire(uint64_t correlation) {
  Thread& thread = Thread::current();
  const Thread::ToolScope in_tools(thread);
  Event::retire(thread, correlation, {});
}

uint64_t id_of(const Device& device, int32_t driver_node) {
  if (contexts().empty()) return kNoDevice.id;
  for (const rocprofiler_agent_t* agent : agents()) {
    if (agent->logical_node_id == driver_node &&
        (agent->type == ROCPROFILER_AGENT_TYPE_GPU) == device.is_gpu()) {
      return agent->id.handle;
    }
  }
  // Still distinct, so that a tool can tell the devices apart.
  constexpr uint64_t kFirstUnlisted = uint64_t{1} << 32;
  warn({"the HSA runtime's node ", std::to_string(driver_node), " (", device.target.data(),
        ") is not in /sys/class/kfd, so tools get an id for it that no listed agent has"});
  return kFirstUnlisted + static_cast<uint32_t>(driver_node);
}

WorkEvents& new_work_events() { return *new WorkEvents; }

bool open_kernel(WorkEvents& events) {
  events.is_kernel = true;
  events.enqueue.open(kKernelDispatch, ROCPROFILER_KERNEL_DISPATCH_ENQUEUE);
  return events.end.open(kKernelDispatch, ROCPROFILER_KERNEL_DISPATCH_COMPLETE) ||
         events.enqueue.is_heard();
}

bool enqueue_kernel(WorkEvents& events, const Device& device, uint64_t queue_id,
                    const KernelLaunch& kernel) {
  const auto& [group, grid] = std::tie(kernel.workgroup, kernel.grid);
  events.dispatch = {
      .size = sizeof events.dispatch,
      .start_timestamp = 0,
      .end_timestamp = 0,
      .dispatch_info = {.size = offsetof(rocprofiler_kernel_dispatch_info_t, reserved_padding),
                        .agent_id = {device.id},
                        .queue_id = {queue_id},
                        .kernel_id = kernel.kernel_id,
                        .dispatch_id = kernel.dispatch_id,
                        .private_segment_size = kernel.private_bytes,
                        .group_segment_size = kernel.group_bytes,
                        .workgroup_size = {group[0], group[1], group[2]},
                        .grid_size = {grid[0], grid[1], grid[2]},
                        .reserved_padding = {}}};
  events.enqueue.correlate(kernel.correlation);
  events.enqueue.call(ROCPROFILER_CALLBACK_PHASE_ENTER, events.dispatch);
  events.end.follow(kernel.correlation, events.enqueue, ROCPROFILER_KERNEL_DISPATCH_ENQUEUE);
  events.enqueue.call(ROCPROFILER_CALLBACK_PHASE_EXIT, events.dispatch);
  return events.end.is_heard();
}

bool begin_copy(WorkEvents& events, const Copy& copy, CorrelationRef& id) {
  // By whether the source, and then the destination, is a GPU.
  constexpr std::array kDirections = {
      ROCPROFILER_MEMORY_COPY_HOST_TO_HOST, ROCPROFILER_MEMORY_COPY_HOST_TO_DEVICE,
      ROCPROFILER_MEMORY_COPY_DEVICE_TO_HOST, ROCPROFILER_MEMORY_COPY_DEVICE_TO_DEVICE};
  const size_t direction = (copy.from.is_gpu() ? 2U : 0U) + (copy.to.is_gpu() ? 1U : 0U);
  if (!events.end.open(kMemoryCopy, kDirections[direction])) return false;
  events.is_kernel = false;
  events.copy = {sizeof events.copy, 0, 0, {copy.to.id}, {copy.from.id}, copy.bytes};
  events.end.correlate(id.acquire());
  events.end.call(ROCPROFILER_CALLBACK_PHASE_ENTER, events.copy);
  return true;
}

void refuse_copy(WorkEvents& events) {
  events.end.call(ROCPROFILER_CALLBACK_PHASE_EXIT, events.copy);
}

void end_work(WorkEvents& events, hsa::Times boot_times) {
  const auto finish = [&](rocprofiler_callback_phase_t phase, auto& payload, const auto& record) {
    payload.start_timestamp = boot_times.start;
    payload.end_timestamp = boot_times.end;
    events.end.continue_here();
    events.end.finish(phase, payload, record, boot_times);
  };
  if (events.is_kernel) {
    rocprofiler_buffer_tracing_kernel_dispatch_record_t record{};
    record.dispatch_info = events.dispatch.dispatch_info;
    finish(ROCPROFILER_CALLBACK_PHASE_NONE, events.dispatch, record);
  } else {
    rocprofiler_buffer_tracing_memory_copy_record_t record{};
    record.dst_agent_id = events.copy.dst_agent_id;
    record.src_agent_id = events.copy.src_agent_id;
    record.bytes = events.copy.bytes;
    finish(ROCPROFILER_CALLBACK_PHASE_EXIT, events.copy, record);
  }
}

bool awaits_end(const WorkEvents& events, std::optional<size_t> tool) {
  return events.end.is_expected_by(tool);
}

}  // namespace furrow::amd::consumer
