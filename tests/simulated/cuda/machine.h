// What the simulated driver, runtime and CUPTI share. The GPU is a timetable: work is given its
// times when it is launched, and is finished once the clock has passed them.
#pragma once

#include <cupti.h>

#include <atomic>
#include <cstdlib>
#include <ctime>
#include <string_view>
#include <vector>

namespace simulated {

inline uint64_t now_ns(clockid_t clock = CLOCK_MONOTONIC) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<uint64_t>(now.tv_sec * 1'000'000'000 + now.tv_nsec);
}

inline int setting(const char* name, int otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::atoi(value) : otherwise;
}

inline bool has_quirk(std::string_view name) {
  static const char* const quirk = std::getenv("SIMULATED_CUPTI_QUIRK");
  return quirk != nullptr && name == quirk;
}

struct Work {
  CUpti_ActivityKind kind;
  uint64_t duration_ns;
  const char* name = nullptr;
  dim3 grid{};
  dim3 block{};
  size_t bytes = 0;  // for a kernel, of shared memory
  CUpti_ActivityMemcpyKind direction{};
  uint32_t source_device = 0;
  uint32_t destination_device = 0;
  // The driver sets the rest.
  uint32_t device = 0;
  uint32_t stream = 0;
  uint32_t correlation = 0;
  uint64_t start_ns = 0;
  uint64_t end_ns = 0;
};

struct Tool {
  void (*announce)(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* details);
  void (*see)(const Work& work);
};
extern std::atomic<const Tool*> tool;

struct ThreadState {
  int depth;
  uint32_t correlation;
  bool is_in_callback;
};
ThreadState& this_thread();
uint32_t new_correlation();

CUcontext context();  // null until the driver has started
CUstream create_stream();
void destroy_stream(CUstream stream);
uint32_t id_of(CUstream stream);
void submit(CUstream stream, Work work);
void wait_for(CUstream stream);
void wait_for_all();
void begin_capture(CUstream stream);
std::vector<Work>* end_capture(CUstream stream);

// A call that CUPTI can see.
template <typename Body>
auto announced(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* parameters,
               Body body) {
  ThreadState& thread = this_thread();
  if (thread.is_in_callback) std::abort();  // CUPTI forbids it
  if (thread.depth++ == 0 || has_quirk("inner_ids")) thread.correlation = new_correlation();
  uint64_t shared = 0;
  CUpti_CallbackData data{};
  data.functionParams = parameters;
  data.correlationData = &shared;
  data.correlationId = thread.correlation;
  const auto announce = [&](CUpti_ApiCallbackSite site) {
    data.callbackSite = site;
    data.context = context();
    data.contextUid = data.context != nullptr ? 1 : 0;
    if (const Tool* listener = tool) listener->announce(domain, id, &data);
  };
  announce(CUPTI_API_ENTER);
  auto result = body();
  data.functionReturnValue = &result;
  announce(CUPTI_API_EXIT);
  --thread.depth;
  return result;
}

// Its parameters are in NVIDIA's own struct for the function.
#define SIMULATED_CALL(api, name, body, ...)                                                \
  const name##_params parameters{__VA_ARGS__};                                              \
  return simulated::announced(CUPTI_CB_DOMAIN_##api##_API, CUPTI_##api##_TRACE_CBID_##name, \
                              &parameters, body)

#define SIMULATED_FUNCTIONS(X)                     \
  X(DRIVER, cuLaunchKernel)                        \
  X(DRIVER, cuMemAllocPitch_v2)                    \
  X(DRIVER, cuMemAlloc_v2)                         \
  X(DRIVER, cuMemCreate)                           \
  X(DRIVER, cuMemFreeHost)                         \
  X(DRIVER, cuMemFree_v2)                          \
  X(DRIVER, cuMemHostAlloc)                        \
  X(DRIVER, cuMemMap)                              \
  X(DRIVER, cuMemRetainAllocationHandle)           \
  X(DRIVER, cuMemUnmap)                            \
  X(RUNTIME, __cudaRegisterFatBinary_v13000)       \
  X(DRIVER, cuMemRelease)                          \
  X(DRIVER, cuMemsetD8Async)                       \
  X(RUNTIME, cudaDeviceReset_v3020)                \
  X(RUNTIME, cudaDeviceSynchronize_v3020)          \
  X(RUNTIME, cudaFreeHost_v3020)                   \
  X(RUNTIME, cudaFree_v3020)                       \
  X(RUNTIME, cudaGetDeviceCount_v3020)             \
  X(RUNTIME, cudaGraphInstantiateWithFlags_v11040) \
  X(RUNTIME, cudaGraphLaunch_v10000)               \
  X(RUNTIME, cudaLaunchKernel_v7000)               \
  X(RUNTIME, cudaMallocHost_v3020)                 \
  X(RUNTIME, cudaMallocPitch_v3020)                \
  X(RUNTIME, cudaMalloc_v3020)                     \
  X(RUNTIME, cudaMemcpyAsync_v3020)                \
  X(RUNTIME, cudaMemcpyPeer_v4000)                 \
  X(RUNTIME, cudaStreamBeginCapture_v10000)        \
  X(RUNTIME, cudaStreamCreate_v3020)               \
  X(RUNTIME, cudaStreamDestroy_v5050)              \
  X(RUNTIME, cudaStreamEndCapture_v10000)          \
  X(RUNTIME, cudaStreamSynchronize_v3020)

}  // namespace simulated
