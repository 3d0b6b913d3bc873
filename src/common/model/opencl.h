// OpenCL's binary interface, so that Furrow builds without its headers. The types and the
// dispatch table are generated from opencl.api.
#pragma once

#include <string_view>

#include "generated/opencl_api.h"

namespace furrow::opencl {

// How the loaders' sonames start. Python's wheels add a hash to theirs.
inline constexpr std::string_view kLoaderLibrary = "libOpenCL";

// AMD's driver runs on the HSA runtime, whose source records its work already.
inline constexpr std::string_view kPlatformOnHsa = "AMD Accelerated Parallel Processing";

inline constexpr cl_int kSuccess = 0;
inline constexpr cl_int kDeviceNotFound = -1;
inline constexpr cl_int kProfilingInfoNotAvailable = -7;
inline constexpr cl_int kInvalidValue = -30;
inline constexpr cl_int kInvalidOperation = -59;
inline constexpr cl_int kPlatformNotFound = -1001;

inline constexpr cl_int kComplete = 0;  // a command's status; errors are below it

inline constexpr cl_ulong kDeviceTypeAll = 0xffffffff;
inline constexpr cl_ulong kQueueProfilingEnable = 1 << 1;
inline constexpr cl_ulong kQueueOnDevice = 1 << 2;
inline constexpr cl_ulong kMemUseHostPtr = 1 << 3;
inline constexpr cl_ulong kMemAllocHostPtr = 1 << 4;
inline constexpr cl_ulong kMigrateToHost = 1 << 0;
inline constexpr cl_ulong kMigrateContentUndefined = 1 << 1;

// What the clGet...Info functions are asked.
inline constexpr cl_uint kPlatformVersion = 0x0901;
inline constexpr cl_uint kPlatformName = 0x0902;
inline constexpr cl_uint kDeviceQueueProperties = 0x102a;
inline constexpr cl_uint kDeviceName = 0x102b;
inline constexpr cl_uint kDevicePlatform = 0x1031;
inline constexpr cl_uint kContextDevices = 0x1081;
inline constexpr cl_uint kQueueProperties = 0x1093;
inline constexpr cl_uint kQueuePropertiesArray = 0x1098;
inline constexpr cl_uint kMemFlags = 0x1101;
inline constexpr cl_uint kMemSize = 0x1102;
inline constexpr cl_uint kMemAssociatedObject = 0x1107;
inline constexpr cl_uint kImageElementSize = 0x1111;
inline constexpr cl_uint kKernelFunctionName = 0x1190;
inline constexpr cl_uint kKernelLocalMemSize = 0x11b2;
inline constexpr cl_uint kKernelPrivateMemSize = 0x11b4;
inline constexpr cl_uint kEventCommandQueue = 0x11d0;
inline constexpr cl_uint kEventReferenceCount = 0x11d2;
inline constexpr cl_uint kEventExecutionStatus = 0x11d3;
inline constexpr cl_uint kProfilingQueued = 0x1280;
inline constexpr cl_uint kProfilingStart = 0x1282;
inline constexpr cl_uint kProfilingEnd = 0x1283;
inline constexpr cl_uint kLayerApiVersion = 0x4240;
inline constexpr cl_uint kLayerName = 0x4241;

}  // namespace furrow::opencl
