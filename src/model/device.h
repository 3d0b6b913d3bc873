// Calls and device work, in terms that hold for every vendor.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "model/domains.h"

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
};

// The tags under which a CallSpec goes down a ring.
inline constexpr std::string_view kArgsTag = "args";
inline constexpr std::string_view kResultTag = "result";
inline constexpr std::string_view kTextTag = "text";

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

}  // namespace furrow
