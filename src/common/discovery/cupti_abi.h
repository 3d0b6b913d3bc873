// The layouts and numbers of CUPTI that Furrow relies on. Each new version of a record has only
// added to the end of the last, so these are the beginnings that all supported versions share.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace furrow::cuda {

// As cuptiGetVersion gives them. Until CUDA 13 they were serial numbers.
inline constexpr uint32_t kOldestVersion = 18;
inline constexpr uint32_t kNewestVersion = 13'02'99;
inline constexpr uint32_t kOldestMajor = 12;
inline constexpr uint32_t kNewestMajor = kNewestVersion / 1'00'00;

enum class Result : int32_t {
  kSuccess = 0,
  kNoMoreRecords = 12,
  kHasSubscriber = 39,
};

enum class CallbackDomain : int32_t { kDriver = 1, kRuntime = 2, kResource = 3, kState = 6 };
inline constexpr uint32_t kStreamCreated = 3;
inline constexpr uint32_t kFatalError = 1;
inline constexpr uint32_t kForcedFlush = 1;

struct CallData {
  int32_t is_exit;
  const char* function_name;
  const void* parameters;
  const void* result;
  const char* symbol;
  void* context;
  uint32_t context_id;
  uint64_t* correlation_data;
  uint32_t correlation;
};

struct ResourceData {
  void* context;
  void* stream;
};

struct StateData {
  Result result;
  const char* message;
};

// The driver's, for cuMemCreate.
struct AllocationProperties {
  static constexpr int32_t kOnDevice = 1;
  int32_t type;
  int32_t handle_types;
  int32_t location_type;
  int32_t location;
};

enum class Kind : int32_t { kCopy = 1, kFill = 2, kDevice = 8, kKernel = 10, kPeerCopy = 22 };

enum class Direction : uint8_t {
  kHostToDevice = 1,
  kDeviceToHost = 2,
  kHostToArray = 3,
  kArrayToHost = 4,
  kHostToHost = 9,
};

struct KernelActivity {
  Kind kind;
  std::array<uint32_t, 3> unread;
  uint64_t start;
  uint64_t end;
  uint64_t children_end;
  uint32_t device;
  uint32_t context;
  uint32_t stream;
  std::array<uint32_t, 3> blocks;
  std::array<uint32_t, 3> threads;
  uint32_t static_shared_bytes;
  uint32_t dynamic_shared_bytes;
  uint32_t local_bytes_per_thread;
  uint32_t local_bytes;
  uint32_t correlation;
  uint64_t grid_id;
  const char* name;
};

// A fill's too, which has no direction.
struct CopyActivity {
  Kind kind;
  Direction direction;
  uint64_t bytes;
  uint64_t start;
  uint64_t end;
  uint32_t device;
  uint32_t context;
  uint32_t stream;
  uint32_t correlation;
};

struct PeerCopyActivity {
  Kind kind;
  uint64_t bytes;
  uint64_t start;
  uint64_t end;
  uint32_t device;
  uint32_t context;
  uint32_t stream;
  uint32_t source_device;
  uint32_t source_context;
  uint32_t destination_device;
  uint32_t destination_context;
  uint32_t correlation;
};

struct DeviceActivity {
  Kind kind;
  std::array<uint32_t, 27> unread;
  uint32_t id;
  uint32_t has_ecc;
  std::array<char, 16> uuid;
  const char* name;
  uint8_t is_visible;
};

using Callback = void(void* data, CallbackDomain domain, uint32_t id, const void* details);
using BufferRequest = void(uint8_t** buffer, size_t* bytes, size_t* most_records);
using BufferDelivery = void(void* context, uint32_t stream, uint8_t* buffer, size_t bytes,
                            size_t used_bytes);

// Each is cuptiNAME.
#define FURROW_CUPTI_FUNCTIONS(X)                                             \
  X(GetVersion, uint32_t*)                                                    \
  X(GetResultString, Result, const char**)                                    \
  X(GetTimestamp, uint64_t*)                                                  \
  X(GetDeviceId, void* /*context*/, uint32_t*)                                \
  X(GetStreamIdEx, void* /*context*/, void* /*stream*/, uint8_t, uint32_t*)   \
  X(GetCallbackName, CallbackDomain, uint32_t, const char**)                  \
  X(Subscribe, void**, Callback*, void*)                                      \
  X(Unsubscribe, void*)                                                       \
  X(EnableDomain, uint32_t, void* /*subscriber*/, CallbackDomain)             \
  X(EnableCallback, uint32_t, void* /*subscriber*/, CallbackDomain, uint32_t) \
  X(ActivityRegisterCallbacks, BufferRequest*, BufferDelivery*)               \
  X(ActivityEnable, Kind)                                                     \
  X(ActivityDisable, Kind)                                                    \
  X(ActivityFlushAll, uint32_t)                                               \
  X(ActivityGetNextRecord, uint8_t*, size_t, const Kind**)                    \
  X(ActivityGetNumDroppedRecords, void* /*context*/, uint32_t /*stream*/, size_t*)

}  // namespace furrow::cuda
