// Compiles only if Furrow's own declarations agree with the headers of one version of CUPTI.
// KERNEL, COPY, FILL, PEER_COPY and DEVICE are the structs that those headers name for each kind of
// record.
#include <cupti.h>

#include <type_traits>

#include "common/discovery/cupti_abi.h"

using namespace furrow::cuda;

#define SAME(Ours, ours, Theirs, theirs)                            \
  static_assert(offsetof(Ours, ours) == offsetof(Theirs, theirs) && \
                sizeof(Ours::ours) == sizeof(Theirs::theirs))
#define SAME_AXES(ours, theirs)                                                      \
  static_assert(offsetof(KernelActivity, ours) == offsetof(KERNEL, theirs##X) &&     \
                offsetof(KernelActivity, ours) + 4 == offsetof(KERNEL, theirs##Y) && \
                offsetof(KernelActivity, ours) + 8 == offsetof(KERNEL, theirs##Z))
#define SAME_WORK(Ours, Theirs)         \
  SAME(Ours, kind, Theirs, kind);       \
  SAME(Ours, start, Theirs, start);     \
  SAME(Ours, end, Theirs, end);         \
  SAME(Ours, device, Theirs, deviceId); \
  SAME(Ours, stream, Theirs, streamId); \
  SAME(Ours, correlation, Theirs, correlationId)
#define EQUAL(ours, theirs) static_assert(static_cast<int>(ours) == (theirs))

static_assert(CUPTI_API_VERSION >= kOldestVersion && CUPTI_API_VERSION <= kNewestVersion);

SAME_WORK(KernelActivity, KERNEL);
SAME_AXES(blocks, grid);
SAME_AXES(threads, block);
SAME(KernelActivity, static_shared_bytes, KERNEL, staticSharedMemory);
SAME(KernelActivity, dynamic_shared_bytes, KERNEL, dynamicSharedMemory);
SAME(KernelActivity, local_bytes_per_thread, KERNEL, localMemoryPerThread);
SAME(KernelActivity, grid_id, KERNEL, gridId);
SAME(KernelActivity, name, KERNEL, name);

SAME_WORK(CopyActivity, COPY);
SAME(CopyActivity, direction, COPY, copyKind);
SAME(CopyActivity, bytes, COPY, bytes);
SAME_WORK(CopyActivity, FILL);
SAME(CopyActivity, bytes, FILL, bytes);

SAME_WORK(PeerCopyActivity, PEER_COPY);
SAME(PeerCopyActivity, bytes, PEER_COPY, bytes);
SAME(PeerCopyActivity, source_device, PEER_COPY, srcDeviceId);
SAME(PeerCopyActivity, destination_device, PEER_COPY, dstDeviceId);

SAME(DeviceActivity, id, DEVICE, id);
SAME(DeviceActivity, name, DEVICE, name);
SAME(DeviceActivity, is_visible, DEVICE, isCudaVisible);

SAME(CallData, is_exit, CUpti_CallbackData, callbackSite);
SAME(CallData, parameters, CUpti_CallbackData, functionParams);
SAME(CallData, result, CUpti_CallbackData, functionReturnValue);
SAME(CallData, context, CUpti_CallbackData, context);
SAME(CallData, context_id, CUpti_CallbackData, contextUid);
SAME(CallData, correlation, CUpti_CallbackData, correlationId);
SAME(ResourceData, context, CUpti_ResourceData, context);
SAME(ResourceData, stream, CUpti_ResourceData, resourceHandle.stream);
SAME(AllocationProperties, location_type, CUmemAllocationProp, location.type);
SAME(AllocationProperties, location, CUmemAllocationProp, location.id);

EQUAL(0, CUPTI_API_ENTER);
EQUAL(AllocationProperties::kOnDevice, CU_MEM_LOCATION_TYPE_DEVICE);
EQUAL(Result::kSuccess, CUPTI_SUCCESS);
EQUAL(Result::kNoMoreRecords, CUPTI_ERROR_MAX_LIMIT_REACHED);
EQUAL(Result::kHasSubscriber, CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED);
EQUAL(CallbackDomain::kDriver, CUPTI_CB_DOMAIN_DRIVER_API);
EQUAL(CallbackDomain::kRuntime, CUPTI_CB_DOMAIN_RUNTIME_API);
EQUAL(CallbackDomain::kResource, CUPTI_CB_DOMAIN_RESOURCE);
EQUAL(kStreamCreated, CUPTI_CBID_RESOURCE_STREAM_CREATED);
EQUAL(kForcedFlush, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
EQUAL(Kind::kCopy, CUPTI_ACTIVITY_KIND_MEMCPY);
EQUAL(Kind::kFill, CUPTI_ACTIVITY_KIND_MEMSET);
EQUAL(Kind::kDevice, CUPTI_ACTIVITY_KIND_DEVICE);
EQUAL(Kind::kKernel, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
EQUAL(Kind::kPeerCopy, CUPTI_ACTIVITY_KIND_MEMCPY2);
EQUAL(Direction::kHostToDevice, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD);
EQUAL(Direction::kDeviceToHost, CUPTI_ACTIVITY_MEMCPY_KIND_DTOH);
EQUAL(Direction::kHostToArray, CUPTI_ACTIVITY_MEMCPY_KIND_HTOA);
EQUAL(Direction::kArrayToHost, CUPTI_ACTIVITY_MEMCPY_KIND_ATOH);
EQUAL(Direction::kHostToHost, CUPTI_ACTIVITY_MEMCPY_KIND_HTOH);

#if CUPTI_API_VERSION >= 20
SAME(StateData, result, CUpti_StateData, notification.result);
SAME(StateData, message, CUpti_StateData, notification.message);
EQUAL(CallbackDomain::kState, CUPTI_CB_DOMAIN_STATE);
EQUAL(kFatalError, CUPTI_CBID_STATE_FATAL_ERROR);
#endif

// Arguments are passed alike if each has the same size, and so has what it points to.
template <typename Ours, typename Theirs>
constexpr bool is_passed_alike() {
  if constexpr (std::is_arithmetic_v<std::remove_pointer_t<Ours>>) {
    return std::is_same_v<Ours, Theirs>;
  } else {
    return sizeof(Ours) == sizeof(Theirs) && std::is_pointer_v<Ours> == std::is_pointer_v<Theirs>;
  }
}

template <typename... Ours, typename... Theirs>
constexpr bool are_alike(void (*)(Ours...), CUptiResult (*)(Theirs...)) {
  return (is_passed_alike<Ours, Theirs>() && ...);
}

#define SAME_FUNCTION(name, ...) \
  static_assert(are_alike(static_cast<void (*)(__VA_ARGS__)>(nullptr), cupti##name));
FURROW_CUPTI_FUNCTIONS(SAME_FUNCTION)

#include "parameters.h"  // the test makes it from the table
