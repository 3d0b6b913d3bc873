#include "inprocess/sources/amd/device/devices.h"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "common/discovery/topology.h"
#include "inprocess/sources/amd/consumer.h"
#include "inprocess/sources/amd/device/runtime.h"
#include "inprocess/sources/amd/globals.h"
#include "inprocess/sources/amd/recorder.h"

namespace furrow::amd {
namespace {

using AgentText = std::array<char, 64>;

struct MemoryPool {
  hsa::Handle handle;
  hsa::Handle owner;
};

// They change only while the runtime starts.
std::vector<Device>& devices() { return global<std::vector<Device>>(); }
std::vector<MemoryPool>& pools() { return global<std::vector<MemoryPool>>(); }

template <typename Value>
Value ask_agent(hsa::Handle agent, hsa::AgentInfo what) {
  Value value{};
  runtime.agent_get_info(agent, what, &value);
  if constexpr (std::is_same_v<Value, AgentText>) value.back() = '\0';
  return value;
}

// -1 for a GPU that is hidden from HIP.
int32_t hip_ordinal(const Device& gpu, int32_t index) {
  const auto uuid = ask_agent<AgentText>(gpu.handle, hsa::AgentInfo::kUuid);
  const auto ordinal =
      visible_ordinal({"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}, static_cast<uint32_t>(index),
                      std::strtoull(&uuid[kUuidPrefix.size()], nullptr, 16));
  return ordinal ? static_cast<int32_t>(*ordinal) : -1;
}

// `index` is its place among the runtime's GPUs.
void describe(Device& gpu, int32_t index) {
  gpu.number = recorder()->device_id(Domain::kHsa, index);
  const auto product = ask_agent<AgentText>(gpu.handle, hsa::AgentInfo::kProductName);
  recorder()->describe_device({gpu.number, hip_ordinal(gpu, index), gpu.handle,
                               product[0] != '\0' ? product.data() : gpu.target.data()});
}

hsa::Status add_pool(hsa::Handle pool, void* owner) {
  pools().push_back({pool, static_cast<Device*>(owner)->handle});
  return hsa::kSuccess;
}

hsa::Status add_device(hsa::Handle agent, void* gpu_count) {
  Device device{.handle = agent, .target = ask_agent<AgentText>(agent, hsa::AgentInfo::kName)};
  if (ask_agent<uint32_t>(agent, hsa::AgentInfo::kDevice) == hsa::kGpu) {
    device.number = (*static_cast<int32_t*>(gpu_count))++;
  }
  device.id = consumer::id_of(device, ask_agent<int32_t>(agent, hsa::AgentInfo::kDriverNode));
  if (device.is_gpu() && recorder() != nullptr) describe(device, device.number);
  // A GPU lists the host's regions too, but CPUs come first.
  runtime.agent_iterate_memory_pools(agent, add_pool, &device);
  runtime.agent_iterate_regions(agent, add_pool, &device);
  devices().push_back(device);
  return hsa::kSuccess;
}

}  // namespace

bool find_devices() {
  devices().clear();
  pools().clear();
  int32_t gpu_count = 0;
  runtime.iterate_agents(add_device, &gpu_count);
  return gpu_count != 0;
}

const Device& device_of(hsa::Handle agent) {
  const auto found = std::ranges::find(devices(), agent, &Device::handle);
  return found != devices().end() ? *found : kNoDevice;
}

const Device& owner_of(hsa::Handle pool_or_region) {
  const auto found = std::ranges::find(pools(), pool_or_region, &MemoryPool::handle);
  return found != pools().end() ? device_of(found->owner) : kNoDevice;
}

const Device& first_host() {
  const auto found = std::ranges::find(devices(), kHost, &Device::number);
  return found != devices().end() ? *found : kNoDevice;
}

}  // namespace furrow::amd
