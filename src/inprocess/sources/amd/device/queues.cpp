// The program's queues on GPUs.
#include <unordered_map>

#include "inprocess/sources/amd/device/dispatches.h"
#include "inprocess/sources/amd/device/runtime.h"
#include "inprocess/sources/amd/device/tracing.h"
#include "inprocess/sources/amd/globals.h"

namespace furrow::amd {
namespace {

struct KnownQueue {
  hsa::Handle agent = 0;
  Interceptor* interceptor = nullptr;  // it lasts as long as the queue, which may be for ever
};

using KnownQueues = std::unordered_map<const hsa::Queue*, KnownQueue>;

constinit bool sees_packets = false;

KnownQueue find_queue(const hsa::Queue* queue) {
  const Locked<KnownQueues> queues;
  const auto entry = queues->find(queue);
  return entry != queues->end() ? entry->second : KnownQueue{};
}

Interceptor* intercept(hsa::Queue* queue, const Device& device) {
  auto interceptor = std::make_unique<Interceptor>(*queue, device);
  if (runtime.profiling_set_profiler_enabled(queue, 1) == hsa::kSuccess &&
      runtime.queue_intercept_register(queue, Interceptor::on_packets, interceptor.get()) ==
          hsa::kSuccess) {
    return interceptor.release();
  }
  interceptor->close();
  return nullptr;
}

hsa::Status create_queue(hsa::Handle agent, uint32_t size, uint32_t type,
                         hsa::QueueErrorHandler on_error, void* data, uint32_t private_bytes,
                         uint32_t group_bytes, hsa::Queue** queue) {
  const auto create = [&](const auto& function) {
    return function(agent, size, type, on_error, data, private_bytes, group_bytes, queue);
  };
  const Device& device = device_of(agent);
  if (!device.is_gpu()) return create(runtime.queue_create);

  // All who ask for a cooperative queue share one, which an intercepting queue would destroy.
  const bool is_shared = type == hsa::kCooperativeQueue;
  Interceptor* interceptor = nullptr;
  if (sees_packets && !is_shared && create(runtime.queue_intercept_create) == hsa::kSuccess) {
    interceptor = intercept(*queue, device);
  } else if (const hsa::Status status = create(runtime.queue_create); status != hsa::kSuccess) {
    return status;
  }
  if (sees_packets && interceptor == nullptr) {
    report_unrecorded(is_shared ? "the kernels of a cooperative queue"
                                : "the kernels of a queue that the runtime would not intercept");
  }
  Locked<KnownQueues>()->insert_or_assign(*queue, KnownQueue{agent, interceptor});
  return hsa::kSuccess;
}

hsa::Status destroy_queue(hsa::Queue* queue) {
  const std::unique_ptr<Interceptor> interceptor(find_queue(queue).interceptor);
  forget_scratch_of(queue);
  // Beforehand, since another thread's new queue may get the same address.
  Locked<KnownQueues>()->erase(queue);
  const hsa::Status status = runtime.queue_destroy(queue);
  if (interceptor != nullptr) interceptor->close();
  return status;
}

template <auto kLoad>
uint64_t load_read_index(const hsa::Queue* queue) {
  const uint64_t index = (runtime.*kLoad)(queue);
  const Interceptor* interceptor =
      Interceptor::any_is_overfull() ? find_queue(queue).interceptor : nullptr;
  return interceptor != nullptr ? interceptor->read_index(index) : index;
}

hsa::Status set_queue_profiling(hsa::Queue* queue, int is_on) {
  return runtime.profiling_set_profiler_enabled(
      queue, find_queue(queue).interceptor != nullptr ? 1 : is_on);
}

}  // namespace

void watch_queues(bool with_packets) {
  sees_packets = with_packets;
  runtime.queue_create.replace_with(create_queue);
  runtime.queue_destroy.replace_with(destroy_queue);
  if (!with_packets) return;
  runtime.profiling_set_profiler_enabled.replace_with(set_queue_profiling);
  runtime.queue_load_read_index_scacquire.replace_with(
      load_read_index<&hsa::Functions::queue_load_read_index_scacquire>);
  runtime.queue_load_read_index_relaxed.replace_with(
      load_read_index<&hsa::Functions::queue_load_read_index_relaxed>);
}

void forget_queues() { Locked<KnownQueues>()->clear(); }

const Device& device_of(const hsa::Queue* queue) { return device_of(find_queue(queue).agent); }

}  // namespace furrow::amd
