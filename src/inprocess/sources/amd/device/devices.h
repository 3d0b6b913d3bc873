// The runtime's agents, with the names that tools and the recorder know them by.
#pragma once

#include <array>

#include "common/model/device.h"
#include "inprocess/sources/amd/device/hsa_abi.h"

namespace furrow::amd {

struct Device {
  [[nodiscard]] bool is_gpu() const { return number != kHost; }

  hsa::Handle handle = 0;
  uint64_t id = UINT64_MAX;       // the consumer's
  int32_t number = kHost;         // the recorder's
  std::array<char, 64> target{};  // such as "gfx90a"
};

inline constexpr Device kNoDevice;

// Lists them, and describes the GPUs to the recorder. Returns whether there is a GPU.
bool find_devices();

// These give kNoDevice if there is none.
const Device& device_of(hsa::Handle agent);
const Device& owner_of(hsa::Handle pool_or_region);
const Device& first_host();

}  // namespace furrow::amd
