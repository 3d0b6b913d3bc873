// Stands for libcuda.so.1. Memory has addresses and no contents.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <map>
#include <mutex>
#include <utility>

#include "machine.h"

struct CUstream_st {
  uint32_t id = 0;  // 0 while its handle is free
  uint64_t busy_until_ns = 0;
  std::vector<simulated::Work>* capture = nullptr;
};

namespace simulated {
namespace {

constexpr uint64_t kLatencyNs = 5000;
constexpr uint64_t kMostBytes = uint64_t{1} << 40;

std::mutex mutex;
std::array<CUstream_st, 16> streams = {{{7}}};  // the first is the default
uint32_t last_stream_id = 12;
std::atomic<bool> has_started;
std::map<CUdeviceptr, CUmemGenericAllocationHandle> mapped;

CUstream_st& resolved(CUstream stream) { return stream != nullptr ? *stream : streams[0]; }

int gpus() { return setting("SIMULATED_GPUS", 1); }

std::atomic<uint64_t> next_address{0x7000'0000'0000};

template <typename Address>
CUresult allocate(Address* address, size_t bytes) {
  if (bytes > kMostBytes) return CUDA_ERROR_OUT_OF_MEMORY;
  *address = (Address)next_address.fetch_add(bytes + 512);
  return CUDA_SUCCESS;
}

CUresult succeed() { return CUDA_SUCCESS; }

void log(const Work& work) {
  static FILE* const file = [] {
    const char* path = std::getenv("SIMULATED_GPU_LOG");
    return path != nullptr ? std::fopen(path, "a") : nullptr;
  }();
  if (file == nullptr) return;
  std::fprintf(file, "%s %lu %lu\n", work.name != nullptr ? "kernel" : "copy", work.start_ns,
               work.end_ns);
  std::fflush(file);
}

}  // namespace

std::atomic<const Tool*> tool;

ThreadState& this_thread() {
  thread_local ThreadState state{};
  return state;
}

uint32_t new_correlation() {
  static std::atomic<uint32_t> last;
  return ++last;
}

CUcontext context() { return has_started ? reinterpret_cast<CUcontext>(&has_started) : nullptr; }

CUstream create_stream() {
  std::unique_lock lock(mutex);
  CUstream stream = &*std::ranges::find(streams, 0U, &CUstream_st::id);
  *stream = {++last_stream_id};
  lock.unlock();
  const CUpti_ResourceData resource{context(), {stream}, nullptr};
  if (const Tool* listener = tool)
    listener->announce(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_STREAM_CREATED, &resource);
  return stream;
}

void destroy_stream(CUstream stream) { stream->id = 0; }
uint32_t id_of(CUstream stream) { return resolved(stream).id; }
void begin_capture(CUstream stream) { stream->capture = new std::vector<Work>; }
std::vector<Work>* end_capture(CUstream stream) { return std::exchange(stream->capture, nullptr); }

void submit(CUstream handle, Work work) {
  CUstream_st& stream = resolved(handle);
  if (stream.capture != nullptr) return stream.capture->push_back(work);
  work.stream = stream.id;
  work.correlation = this_thread().correlation;
  {
    const std::lock_guard lock(mutex);
    work.start_ns = std::max(now_ns() + kLatencyNs, stream.busy_until_ns);
    work.end_ns = stream.busy_until_ns = work.start_ns + work.duration_ns;
    log(work);
  }
  if (const Tool* listener = tool) listener->see(work);
}

void wait_for(CUstream stream) {
  constexpr uint64_t kSpinNs = 200'000;
  std::unique_lock lock(mutex);
  const uint64_t until_ns = resolved(stream).busy_until_ns;
  lock.unlock();
  while (now_ns() < until_ns) {
    const timespec nap{0, kSpinNs / 2};
    if (now_ns() + kSpinNs < until_ns) nanosleep(&nap, nullptr);
  }
}

void wait_for_all() {
  for (CUstream_st& stream : streams) wait_for(&stream);
}

}  // namespace simulated

CUresult cuInit(unsigned /*flags*/) {
  static std::once_flag once;
  std::call_once(once, [] {
    const char* path = std::getenv("CUDA_INJECTION64_PATH");
    void* library = path != nullptr ? dlopen(path, RTLD_NOW) : nullptr;
    if (void* start = library != nullptr ? dlsym(library, "InitializeInjection") : nullptr)
      reinterpret_cast<int (*)()>(start)();
    simulated::has_started = simulated::gpus() != 0;
  });
  return simulated::has_started ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int* version) {
  *version = simulated::setting("SIMULATED_DRIVER_VERSION", CUDA_VERSION);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  *count = simulated::gpus();
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  *device = ordinal;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int bytes, CUdevice /*device*/) {
  std::snprintf(name, static_cast<size_t>(bytes), "Simulated GPU");
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr* address, size_t bytes) {
  const auto body = [&] { return simulated::allocate(address, bytes); };
  SIMULATED_CALL(DRIVER, cuMemAlloc_v2, body, address, bytes);
}

CUresult cuMemAllocPitch_v2(CUdeviceptr* address, size_t* pitch, size_t width, size_t height,
                            unsigned element) {
  const auto body = [&] {
    *pitch = (width + 511) / 512 * 512;
    return simulated::allocate(address, *pitch * height);
  };
  SIMULATED_CALL(DRIVER, cuMemAllocPitch_v2, body, address, pitch, width, height, element);
}

CUresult cuMemHostAlloc(void** address, size_t bytes, unsigned flags) {
  const auto body = [&] { return simulated::allocate(address, bytes); };
  SIMULATED_CALL(DRIVER, cuMemHostAlloc, body, address, bytes, flags);
}

CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t bytes,
                     const CUmemAllocationProp* properties, unsigned long long flags) {
  const auto body = [&] { return simulated::allocate(handle, bytes); };
  SIMULATED_CALL(DRIVER, cuMemCreate, body, handle, bytes, properties, flags);
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  SIMULATED_CALL(DRIVER, cuMemRelease, simulated::succeed, handle);
}

CUresult cuMemAddressReserve(CUdeviceptr* address, size_t bytes, size_t /*alignment*/,
                             CUdeviceptr /*wish*/, unsigned long long /*flags*/) {
  return simulated::allocate(address, bytes);
}

CUresult cuMemMap(CUdeviceptr address, size_t bytes, size_t offset,
                  CUmemGenericAllocationHandle handle, unsigned long long flags) {
  simulated::mapped[address] = handle;
  SIMULATED_CALL(DRIVER, cuMemMap, simulated::succeed, address, bytes, offset, handle, flags);
}

CUresult cuMemUnmap(CUdeviceptr address, size_t bytes) {
  SIMULATED_CALL(DRIVER, cuMemUnmap, simulated::succeed, address, bytes);
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle* handle, void* address) {
  *handle = simulated::mapped.at(reinterpret_cast<CUdeviceptr>(address));
  SIMULATED_CALL(DRIVER, cuMemRetainAllocationHandle, simulated::succeed, handle, address);
}

CUresult cuMemFree_v2(CUdeviceptr address) {
  SIMULATED_CALL(DRIVER, cuMemFree_v2, simulated::succeed, address);
}

CUresult cuMemFreeHost(void* address) {
  SIMULATED_CALL(DRIVER, cuMemFreeHost, simulated::succeed, address);
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t bytes, CUstream stream) {
  const auto body = [&] {
    simulated::submit(stream,
                      {.kind = CUPTI_ACTIVITY_KIND_MEMSET, .duration_ns = 2000, .bytes = bytes});
    return CUDA_SUCCESS;
  };
  SIMULATED_CALL(DRIVER, cuMemsetD8Async, body, address, value, bytes, stream);
}

// A function is a host function's address. One that is "busy" lasts as long as its argument says.
CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** args, void** extra) {
  const auto body = [&] {
    thread_local Dl_info info{};
    if (info.dli_saddr != function) dladdr(function, &info);
    if (block_x * block_y * block_z > 1024) return CUDA_ERROR_INVALID_VALUE;
    const bool is_busy = std::string_view(info.dli_sname).find("busy") != std::string_view::npos;
    simulated::submit(stream, {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                               is_busy ? *static_cast<uint64_t*>(args[0]) : 100,
                               info.dli_sname,
                               {grid_x, grid_y, grid_z},
                               {block_x, block_y, block_z},
                               shared_bytes});
    return CUDA_SUCCESS;
  };
  SIMULATED_CALL(DRIVER, cuLaunchKernel, body, function, grid_x, grid_y, grid_z, block_x, block_y,
                 block_z, shared_bytes, stream, args, extra);
}
