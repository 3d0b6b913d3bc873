// `program SCENARIO [COUNT]`. nvcc builds it for a GPU, and any compiler for the simulated one.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <nvtx3/nvToolsExtCudaRt.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <thread>

#if defined(__CUDACC__)
__device__ uint64_t device_ns() {
  uint64_t ns;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
  return ns;
}
__global__ void busy(uint64_t ns) {
  for (const uint64_t began = device_ns(); device_ns() - began < ns;) {
  }
}
__global__ void empty(uint64_t /*unused*/) {}
#else
void busy(uint64_t /*ns*/) {}
void empty(uint64_t /*unused*/) { asm(""); }  // or the two might share an address
#endif

namespace {

constexpr size_t kMiB = 1 << 20;
constexpr uint64_t kMs = 1'000'000;

template <typename Status>
void check(Status status) {
  if (status == 0) return;
  std::printf("error %d\n", static_cast<int>(status));
  std::exit(3);
}

uint64_t host_ns() {
  return static_cast<uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count());
}

cudaError_t try_launch(void (*kernel)(uint64_t), uint64_t ns, cudaStream_t stream, dim3 grid,
                       dim3 block, size_t shared_bytes) {
  void* args[] = {&ns};
  return cudaLaunchKernel(reinterpret_cast<void*>(kernel), grid, block, args, shared_bytes, stream);
}

void launch(void (*kernel)(uint64_t), uint64_t ns = 0, cudaStream_t stream = nullptr) {
  check(try_launch(kernel, ns, stream, 1, 1, 0));
}

void launch_many(int count) {
  for (int at = 0; at < count; ++at) launch(empty);
  check(cudaDeviceSynchronize());
}

cudaStream_t stream_named(const char* name) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreate(&stream));
  nvtxNameCudaStreamA(stream, name);
  return stream;
}

struct Buffers {
  explicit Buffers(size_t bytes) : bytes(bytes) {
    check(cudaMalloc(&device, bytes));
    check(cudaMallocHost(&host, bytes));
  }
  Buffers(const Buffers&) = delete;
  ~Buffers() {
    check(cudaFree(device));
    check(cudaFreeHost(host));
  }

  void up(cudaStream_t stream) const {
    check(cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, stream));
  }
  void down(cudaStream_t stream) const {
    check(cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, stream));
  }

  size_t bytes;
  void* device = nullptr;
  void* host = nullptr;
};

void work(int steps) {
  cudaStream_t stream = stream_named("compute");
  const Buffers buffers(kMiB);
  for (int step = 0; step < steps; ++step) {
    nvtxRangePushA("step");
    check(cuMemsetD8Async(reinterpret_cast<CUdeviceptr>(buffers.device), 200, 4096, stream));
    buffers.up(stream);
    nvtxRangePushA("solve");
    check(try_launch(busy, kMs, stream, {4, 2}, {32, 1, 2}, 256));
    nvtxRangePop();
    buffers.down(stream);
    check(cudaStreamSynchronize(stream));
    nvtxRangePop();
  }
}

void names(int /*count*/) {
  nvtxNameCudaDeviceA(0, "left card");
  nvtxNameCudaStreamA(nullptr, "default");
  launch(empty);
  for (const char* name : {"first", "second"}) {  // likely under one handle
    cudaStream_t stream = stream_named(name);
    launch(empty, 0, stream);
    check(cudaStreamSynchronize(stream));
    check(cudaStreamDestroy(stream));
  }
}

CUmemGenericAllocationHandle physical_memory(size_t bytes) {
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  CUmemGenericAllocationHandle handle = 0;
  check(cuMemCreate(&handle, bytes, &properties, 0));
  return handle;
}

void memory(int /*count*/) {
  void* rows = nullptr;
  size_t pitch = 0;
  check(cudaMallocPitch(&rows, &pitch, 1000, 8));
  const CUmemGenericAllocationHandle handle = physical_memory(2 * kMiB);
  {
    const Buffers buffers(kMiB);
  }
  check(cuMemRelease(handle));
  check(cudaFree(rows));
  std::printf("%zu\n", pitch * 8);
}

// A pool that keeps no handles, until it gets that of its last part back.
void mapped(int /*count*/) {
  constexpr size_t kPart = 2 * kMiB;
  check(cudaDeviceSynchronize());
  CUdeviceptr pool = 0;
  CUmemGenericAllocationHandle handle = 0;
  check(cuMemAddressReserve(&pool, 3 * kPart, 0, 0, 0));
  for (size_t part = 0; part < 3; ++part) {
    handle = physical_memory(kPart);
    check(cuMemMap(pool + part * kPart, kPart, 0, handle, 0));
    check(cuMemRelease(handle));
  }
  check(cuMemRetainAllocationHandle(&handle, reinterpret_cast<void*>(pool + 2 * kPart)));
  check(cuMemUnmap(pool, 3 * kPart));
  check(cuMemRelease(handle));
}

// As a library with kernels does when it is opened. Only the simulated runtime takes any address.
void late_code(int count) {
  check(cudaDeviceSynchronize());
  reinterpret_cast<void** (*)(void*)>(dlsym(RTLD_DEFAULT, "__cudaRegisterFatBinary"))(&count);
}

// Only the simulated GPU takes any two numbers for devices.
void peer(int /*count*/) {
  const Buffers buffers(kMiB);
  check(cudaMemcpyPeer(buffers.device, 2, buffers.device, 1, kMiB));
  check(cudaDeviceSynchronize());
}

void graph(int launches) {
  cudaStream_t stream = stream_named("replay");
  const Buffers buffers(kMiB);
  cudaGraph_t captured = nullptr;
  cudaGraphExec_t runnable = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  buffers.up(stream);
  for (int at = 0; at < 100; ++at) launch(empty, 0, stream);
  check(cudaStreamEndCapture(stream, &captured));
  check(cudaGraphInstantiateWithFlags(&runnable, captured, 0));
  nvtxRangePushA("replaying");
  for (int at = 0; at < launches; ++at) check(cudaGraphLaunch(runnable, stream));
  nvtxRangePop();
  check(cudaStreamSynchronize(stream));
}

void threads(int count) {
  const auto run = [count](const char* name) {
    nvtxRangePushA(name);
    for (int at = 0; at < count; ++at) {
      launch(busy, 5000);
      if (at % 10 == 0) std::this_thread::yield();
    }
    nvtxRangePop();
  };
  std::thread other(run, "backward");
  run("forward");
  other.join();
  check(cudaDeviceSynchronize());
}

// The second kernel is launched inside the range and runs after it.
void chosen(int /*count*/) {
  launch(busy, 20 * kMs);
  nvtxRangePushA("chosen");
  launch(empty);
  nvtxRangePop();
  launch(busy, kMs);
  check(cudaDeviceSynchronize());
}

void failures(int /*count*/) {
  void* address = nullptr;
  std::printf("%d\n", cudaMalloc(&address, size_t{1} << 50));
  launch(empty);
  std::printf("%d\n", try_launch(empty, 0, nullptr, 1, 4096, 0));
  check(cudaDeviceSynchronize());
}

void in_flight(int /*count*/) {
  launch(busy, kMs);
  launch_many(1);
  launch(busy, 30'000 * kMs);
  launch(empty);
  usleep(20'000);
}

// The device is never idle. It prints how many kernels are known to have finished.
void until_killed(int /*count*/) {
  cudaStream_t streams[] = {stream_named("even"), stream_named("odd")};
  for (int launched = 0;; ++launched) {
    check(cudaStreamSynchronize(streams[launched % 2]));
    launch(busy, kMs, streams[launched % 2]);
    std::printf("%d\n", launched - 1);
    std::fflush(stdout);
  }
}

void reset(int count) {
  launch_many(count);
  check(cudaDeviceReset());
  _exit(0);
}

// By then the first periodic flush has begun.
void late_reset(int count) {
  launch_many(count);
  usleep(200'000);
  reset(0);
}

void forks(int count) {
  launch_many(count);
  if (fork() == 0) std::exit(7);
  int status = 0;
  wait(&status);
  std::printf("%d\n", WEXITSTATUS(status));
  launch_many(count);
}

// As a framework starts its own profiler, which is in the library that PROFILER names.
void profiles_itself(int count) {
  launch_many(count);
  void* library = dlopen(std::getenv("PROFILER"), RTLD_NOW | RTLD_LOCAL);
  const auto call = [library](const char* name) {
    std::printf("%d\n", reinterpret_cast<int (*)()>(dlsym(library, name))());
  };
  call("start_profiler");
  launch_many(3);
  call("count_launches");
}

// Each of these three has its fault if it is given 1, and is mended if given 0.
void device_idle(int is_planted) {
  for (int step = 0; step < 10; ++step) {
    launch(busy, 20 * kMs);
    if (is_planted == 0) continue;
    check(cudaDeviceSynchronize());
    nvtxRangePushA("prepare");
    usleep(20'000);
    nvtxRangePop();
  }
  check(cudaDeviceSynchronize());
}

void launch_bound(int is_planted) {
  if (is_planted == 0) return device_idle(0);
  for (int step = 0; step < 20'000; ++step) {
    launch(busy, 1000);
    check(cudaDeviceSynchronize());
  }
}

void transfer_bound(int is_planted) {
  const Buffers buffers(64 * kMiB);
  for (int step = 0; step < 10; ++step) {
    if (is_planted != 0) buffers.up(nullptr);
    launch(busy, (is_planted != 0 ? 2 : 20) * kMs);
    if (is_planted != 0) buffers.down(nullptr);
  }
  check(cudaDeviceSynchronize());
}

// For the benchmark.
void timed(int count) {
  launch_many(1000);
  const uint64_t began = host_ns();
  launch_many(count);
  const uint64_t wall_ns = host_ns() - began;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("{\"wall_ns\": %lu, \"peak_kib\": %ld}\n", wall_ns, usage.ru_maxrss);
}

struct Scenario {
  std::string_view name;
  void (*run)(int count);
};

#define SCENARIO(name) \
  Scenario { #name, name }
constexpr Scenario kScenarios[] = {
    SCENARIO(work),        SCENARIO(names),        SCENARIO(memory),
    SCENARIO(mapped),      SCENARIO(late_code),    SCENARIO(peer),
    SCENARIO(graph),       SCENARIO(threads),      SCENARIO(chosen),
    SCENARIO(failures),    SCENARIO(in_flight),    SCENARIO(until_killed),
    SCENARIO(reset),       SCENARIO(late_reset),   SCENARIO(forks),
    SCENARIO(launch_many), SCENARIO(timed),        SCENARIO(profiles_itself),
    SCENARIO(device_idle), SCENARIO(launch_bound), SCENARIO(transfer_bound)};

}  // namespace

int main(int argc, char** argv) {
  int devices = 0;
  check(cudaGetDeviceCount(&devices));
  check(cudaFree(nullptr));
  for (const Scenario& scenario : kScenarios) {
    if (argc < 2 || scenario.name != argv[1]) continue;
    scenario.run(argc > 2 ? std::atoi(argv[2]) : 1);
    return 0;
  }
  return 2;
}
