// The runtime's agents, with the names that tools and the recorder know them by.
#pragma once

#include <rocprofiler-sdk/fwd.h>

#include <array>

#include "model/device.h"
#include "sdk/device/hsa_abi.h"

namespace furrow::sdk::device {

struct Device {
  [[nodiscard]] bool is_gpu() const { return number != kHost; }

  hsa::Handle handle = 0;
  rocprofiler_agent_id_t id{UINT64_MAX};
  int32_t number = kHost;
  std::array<char, 64> target{};  // such as "gfx90a"
};

inline constexpr Device kNoDevice;

// Lists them, and describes the GPUs to the recorder. Returns whether there is a GPU.
bool find_devices();

// These give kNoDevice if there is none.
const Device& device_of(hsa::Handle agent);
const Device& owner_of(hsa::Handle pool_or_region);
const Device& first_host();

}  // namespace furrow::sdk::device
