#include "sdk/device/devices.h"

#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

#include "probe/warning.h"
#include "sdk/agents/agents.h"
#include "sdk/context.h"
#include "sdk/device/runtime.h"
#include "sdk/lasting.h"
#include "sdk/recorder.h"

namespace furrow::sdk::device {
namespace {

using AgentText = std::array<char, 64>;

struct Pool {
  hsa::Handle handle;
  hsa::Handle owner;
};

// They change only while the runtime starts.
std::vector<Device>& devices() { return lasting<std::vector<Device>>(); }
std::vector<Pool>& pools() { return lasting<std::vector<Pool>>(); }

template <typename Value>
Value ask_agent(hsa::Handle agent, hsa::AgentInfo what) {
  Value value{};
  runtime.agent_get_info(agent, what, &value);
  if constexpr (std::is_same_v<Value, AgentText>) value.back() = '\0';
  return value;
}

rocprofiler_agent_id_t id_for_tools(const Device& device) {
  const auto node = ask_agent<int32_t>(device.handle, hsa::AgentInfo::kDriverNode);
  for (const rocprofiler_agent_t* agent : agents()) {
    if (agent->logical_node_id == node &&
        (agent->type == ROCPROFILER_AGENT_TYPE_GPU) == device.is_gpu()) {
      return agent->id;
    }
  }
  // Still distinct, so that a tool can tell the devices apart.
  constexpr uint64_t kFirstUnlisted = uint64_t{1} << 32;
  probe::warn({"the HSA runtime's node ", std::to_string(node), " (", device.target.data(),
               ") is not in /sys/class/kfd, so tools get an id for it that no listed agent has"});
  return {kFirstUnlisted + static_cast<uint32_t>(node)};
}

// HIP counts the GPUs that its variable lists, by number or UUID, in that order.
int32_t hip_ordinal(const Device& gpu, int32_t index) {
  const char* visible = std::getenv("HIP_VISIBLE_DEVICES");
  if (visible == nullptr || *visible == '\0') visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible == nullptr || *visible == '\0') return index;

  const auto uuid = ask_agent<AgentText>(gpu.handle, hsa::AgentInfo::kUuid);
  std::string_view rest = visible;
  for (int32_t ordinal = 0; !rest.empty(); ++ordinal) {
    const std::string_view word = rest.substr(0, rest.find(','));
    if (word == std::to_string(index) || word == uuid.data()) return ordinal;
    rest.remove_prefix(std::min(word.size() + 1, rest.size()));
  }
  return -1;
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
  if (!contexts().empty()) device.id = id_for_tools(device);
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
  const auto found = std::ranges::find(pools(), pool_or_region, &Pool::handle);
  return found != pools().end() ? device_of(found->owner) : kNoDevice;
}

const Device& first_host() {
  const auto found = std::ranges::find(devices(), kHost, &Device::number);
  return found != devices().end() ? *found : kNoDevice;
}

}  // namespace furrow::sdk::device
