#include "inprocess/sources/opencl/devices.h"

#include "common/discovery/module.h"
#include "inprocess/sources/opencl/driver.h"
#include "inprocess/support/registry.h"

namespace furrow::opencl {
namespace {

constinit Registry<Device> devices;

// Its place in its platform's list, as the program knows it. A sub-device, or one whose number a
// device of another platform has, gets the next that is free after the list.
int32_t number_for(cl_device_id handle, cl_platform_id platform) {
  constexpr uint32_t kMostListed = 64;
  static constinit std::array<std::atomic<cl_device_id>, kMostListed> owners{};
  static constinit std::atomic<uint32_t> next_unlisted{kMostListed};
  const auto take = [handle](uint32_t number) {  // two threads may meet a device at once
    cl_device_id owner = nullptr;
    return owners[number].compare_exchange_strong(owner, handle) || owner == handle;
  };

  std::array<cl_device_id, kMostListed> listed{};
  cl_uint count = 0;
  driver.clGetDeviceIDs(platform, kDeviceTypeAll, kMostListed, listed.data(), &count);
  for (uint32_t number = 0; number < kMostListed; ++number) {
    if ((listed[number] == handle || number >= count) && take(number))
      return static_cast<int32_t>(number);
  }
  return static_cast<int32_t>(next_unlisted++);
}

}  // namespace

Device* device_of(cl_device_id handle) {
  auto* entry = devices.find_or_add(word_of(handle), "", [handle](auto& fresh) {
    auto* platform = ask<cl_platform_id>(driver.clGetDeviceInfo, handle, kDevicePlatform);
    if (platform == nullptr ||
        Answer<char>(driver.clGetPlatformInfo, platform, kPlatformName).text() == kPlatformOnHsa) {
      return;
    }
    // The driver calls back until its work is over, even if the program has unloaded the loader.
    module_at(driver.clGetEventProfilingInfo).open(RTLD_NODELETE);
    fresh.value.handle = handle;
    fresh.value.number = recorder->device_id(Domain::kOpenCl, number_for(handle, platform));
    recorder->describe_device({fresh.value.number, -1, word_of(handle),
                               Answer<char>(driver.clGetDeviceInfo, handle, kDeviceName).text()});
  });
  return entry != nullptr && entry->value.handle != nullptr ? &entry->value : nullptr;
}

Device* device_of(cl_context context) {
  const Answer<cl_device_id> members(driver.clGetContextInfo, context, kContextDevices);
  return members.items().empty() ? nullptr : device_of(members.items().front());
}

}  // namespace furrow::opencl
