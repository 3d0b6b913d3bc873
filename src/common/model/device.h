// Calls and device work, in terms that hold for every vendor.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "common/model/domains.h"
#include "common/model/role.h"

namespace furrow {

inline constexpr size_t kMaxCallArgs = 28;

// One function of an API, or one sort of mark. It must stay at its address for good.
struct CallSpec {
  Domain domain;
  uint8_t arg_count;
  char result_type;  // 0 for none
  const char* name;
  // A type and a name for each argument, as in "a ptr,u size". The types are `u`nsigned, `s`igned,
  // `a`ddress and `r`eal, which is the bits of a double.
  const char* args;
  Role role = Role::kCall;
  Detail detail = Detail::kNone;
};

// For static tables that must be all zeros until they are filled.
inline constexpr CallSpec kBlankCall = {{}, 0, 0, nullptr, nullptr, {}, {}};

// The tags under which a CallSpec goes down a ring.
inline constexpr std::string_view kArgsTag = "args";
inline constexpr std::string_view kResultTag = "result";
inline constexpr std::string_view kTextTag = "text";
inline constexpr std::string_view kRoleTag = "role";  // two bytes: 1 + the role, 1 + the detail

inline constexpr int32_t kHost = -1;  // in the place of a device's number

// `number` is from RecorderLink::device_id.
struct DeviceInfo {
  int32_t number;
  int32_t ordinal;  // by which the program names it, as for roctxNameHipDevice; or -1
  uint64_t handle;  // the same, as for roctxNameHsaAgent; or 0
  std::string_view name;
};

// Where work runs, and what caused it.
struct Launch {
  uint64_t correlation;  // of the call
  int32_t device;
  uint64_t queue;   // from 1; 0 is the device's copy engines
  uint64_t stream;  // the handle by which the program names it, or 0
};

struct KernelLaunch : Launch {
  std::string_view symbol;  // may be mangled
  uint64_t dispatch_id;
  uint64_t kernel_id;
  std::array<uint32_t, 3> grid;  // in work-items
  std::array<uint32_t, 3> workgroup;
  uint32_t private_bytes;
  uint32_t group_bytes;
};

enum class Transfer : uint8_t { kCopy, kFill, kMap, kUnmap };

struct CopyLaunch : Launch {
  Transfer transfer;
  int32_t source_device;
  int32_t destination_device;
  uint64_t bytes;
};

// When work ran, in nanoseconds of CLOCK_MONOTONIC. A time that is not known is 0.
struct WorkTimes {
  uint64_t start_ns;
  uint64_t end_ns;
};

enum class MemoryAction : uint8_t { kAllocate, kFree, kAllocateScratch, kFreeScratch };

struct MemoryChange {
  MemoryAction action;
  int32_t device;  // a free may leave this and `bytes` to be found by its address
  uint64_t address;
  uint64_t bytes;
  uint64_t correlation;
};

// What copies and changes of memory are called, and what they mean.
struct MemoryOperation {
  std::string_view name;
  Role role;
  Detail detail = Detail::kNone;
};

inline constexpr auto kMemoryOperations = std::to_array<MemoryOperation>({
    // In the order of MemoryAction.
    {"allocate", Role::kAllocate},
    {"free", Role::kFree},
    {"allocate scratch", Role::kAllocate, Detail::kScratch},
    {"free scratch", Role::kFree, Detail::kScratch},
    {"host to host", Role::kCopy, Detail::kHostToHost},
    {"host to device", Role::kCopy, Detail::kHostToDevice},
    {"device to host", Role::kCopy, Detail::kDeviceToHost},
    {"device to device", Role::kCopy, Detail::kDeviceToDevice},
    // In the order of Transfer.
    {"fill", Role::kCopy, Detail::kFill},
    {"map", Role::kCopy, Detail::kMap},
    {"unmap", Role::kCopy, Detail::kUnmap},
});

constexpr std::string_view name_of(MemoryAction action) {
  return kMemoryOperations[static_cast<size_t>(action)].name;
}

constexpr std::string_view name_of(const CopyLaunch& copy) {
  constexpr size_t kHostToHost = 4;
  constexpr size_t kDeviceToDevice = 7;
  if (copy.transfer != Transfer::kCopy)
    return kMemoryOperations[kDeviceToDevice + static_cast<size_t>(copy.transfer)].name;
  return kMemoryOperations[kHostToHost + (copy.source_device == kHost ? 0 : 2) +
                           (copy.destination_device == kHost ? 0 : 1)]
      .name;
}

}  // namespace furrow
