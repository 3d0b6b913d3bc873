// A program on the HIP runtime. The planted cases print their fault's size by their own clock.
#include <rocprofiler-sdk-roctx/roctx.h>

#include <cinttypes>
#include <cstring>
#include <numeric>
#include <thread>

#include "kernels.hip"
#include "scenario.h"

namespace {

struct Range {
  explicit Range(const char* name) { roctxRangePush(name); }
  ~Range() { roctxRangePop(); }
};

hipStream_t named_stream(const char* name) {
  hipStream_t stream = nullptr;
  CHECK(hipStreamCreate(&stream));
  roctxNameHipStream(name, stream);
  return stream;
}

struct Buffers {
  size_t bytes;
  char *host = nullptr, *device = nullptr;

  explicit Buffers(size_t size) : bytes(size) {
    CHECK(hipHostMalloc(&host, bytes));
    CHECK(hipMalloc(&device, bytes));
  }
  ~Buffers() {
    CHECK(hipFree(device));
    CHECK(hipHostFree(host));
  }
  void upload(hipStream_t stream = nullptr) const {
    CHECK(hipMemcpyAsync(device, host, bytes, hipMemcpyHostToDevice, stream));
  }
  void download(hipStream_t stream = nullptr) const {
    CHECK(hipMemcpyAsync(host, device, bytes, hipMemcpyDeviceToHost, stream));
  }
};

// Each step uploads 1 MiB, scales it and downloads it on one stream, and is busy 1 ms on another.
void work(uint64_t steps) {
  roctxNameHipDevice("left card", 0);
  hipStream_t solver = named_stream("solver"), halo = named_stream("halo");
  const Buffers buffers(kMiB);
  std::iota(buffers.host, buffers.host + kMiB, 1);
  const std::string sent(buffers.host, kMiB);
  for (uint64_t step = 0; step < steps; ++step) {
    const Range range("step");
    busy<<<1, 64, 0, solver>>>(kMs);
    buffers.upload(halo);
    CHECK(hipStreamSynchronize(halo));
    std::memset(buffers.host, 0, kMiB);
    physics::scale<<<dim3(16, 3, 2), dim3(64, 2), 0, halo>>>(
        reinterpret_cast<float*>(buffers.device), 1.0F);
    buffers.download(halo);
    CHECK(hipDeviceSynchronize());
  }
  std::printf("came back %s\n", sent == std::string(buffers.host, kMiB) ? "intact" : "changed");
  CHECK(hipStreamDestroy(solver));
  CHECK(hipStreamDestroy(halo));
}

// HIP fills and copies within a device with kernels of its own.
void fill_and_copy(uint64_t) {
  const Buffers first(4096), second(4096);
  char text[16] = {};
  CHECK(hipMemset(first.device, '-', first.bytes));
  CHECK(hipMemcpy(first.device + 3, "furrow", 6, hipMemcpyHostToDevice));
  CHECK(hipMemcpy(second.device + 1, first.device + 1, 11, hipMemcpyDeviceToDevice));
  CHECK(hipMemcpy(text, second.device + 1, 11, hipMemcpyDeviceToHost));
  std::puts(text);
}

// The program's own measure of a kernel, in nanoseconds.
void events(uint64_t ns) {
  hipEvent_t start = nullptr, end = nullptr;
  CHECK(hipEventCreate(&start));
  CHECK(hipEventCreate(&end));
  CHECK(hipEventRecord(start));
  busy<<<1, 64>>>(ns);
  CHECK(hipEventRecord(end));
  CHECK(hipEventSynchronize(end));
  float ms = 0;
  CHECK(hipEventElapsedTime(&ms, start, end));
  std::printf("%.0f\n", ms * 1e6);
}

void failures(uint64_t) {
  void* memory = nullptr;
  int count = 0;
  SHOW(hipGetDeviceCount(&count));
  SHOW(hipGetDeviceCount(nullptr));
  SHOW(hipSetDevice(99));
  SHOW(hipMalloc(nullptr, 16));
  SHOW(hipMalloc(&memory, size_t{1} << 50));
  SHOW(hipGetLastError());
  SHOW(hipGetLastError());
  SHOW(hipFree(&count));
  SHOW(hipStreamCreate(nullptr));
  SHOW(hipMemcpy(nullptr, &count, sizeof count, hipMemcpyHostToDevice));
  busy<<<1, 4096>>>(0);
  SHOW(hipGetLastError());
}

void stuck_until_killed(uint64_t) {
  busy<<<1, 64>>>(kMs);
  CHECK(hipDeviceSynchronize());
  busy<<<1, 64>>>(kForever);
  SHOW(hipStreamQuery(nullptr));
  stand_by();
}

// Starts the runtime and loads the kernels, then runs `steps` and prints what that returns.
void plant(uint64_t (*steps)(bool mended), bool mended) {
  busy<<<1, 64>>>(0);
  CHECK(hipDeviceSynchronize());
  std::printf("%" PRIu64 "\n", steps(mended));
}

// The host prepares each step while the device waits; mended, while it runs the step before.
uint64_t device_idle(bool mended) {
  uint64_t idle = 0;
  for (int step = 0; step < 10; ++step) {
    busy<<<1, 64>>>(mended ? 60 * kMs : 20 * kMs);
    if (!mended) CHECK(hipDeviceSynchronize());
    const uint64_t start = now_ns();
    const Range range("prepare");
    std::this_thread::sleep_for(std::chrono::milliseconds(40));
    idle += mended ? 0 : now_ns() - start;
  }
  busy<<<1, 64>>>(kMs);
  CHECK(hipDeviceSynchronize());
  return idle;
}

// Kernels that are shorter than their launches; mended, a few long ones.
uint64_t launch_bound(bool mended) {
  const uint64_t launches = mended ? 10 : 20'000, each_ns = mended ? 30 * kMs : 200;
  const uint64_t start = now_ns();
  for (uint64_t launch = 0; launch < launches; ++launch) busy<<<1, 64>>>(each_ns);
  CHECK(hipDeviceSynchronize());
  return now_ns() - start - launches * each_ns;
}

// The data crosses to the device and back between kernels; mended, while they run.
uint64_t transfer_bound(bool mended) {
  const Buffers buffers(2 * kMiB);
  hipStream_t compute = named_stream("compute"), copies = named_stream("copies");
  for (int step = 0; mended && step < 10; ++step) busy<<<1, 64, 0, compute>>>(100 * kMs);
  uint64_t copying = 0;
  for (int step = 0; step < 10; ++step) {
    if (!mended) {
      busy<<<1, 64, 0, compute>>>(5 * kMs);
      CHECK(hipStreamSynchronize(compute));
    }
    const uint64_t start = now_ns();
    buffers.download(copies);
    buffers.upload(copies);
    CHECK(hipStreamSynchronize(copies));
    copying += mended ? 0 : now_ns() - start;
  }
  CHECK(hipDeviceSynchronize());
  return copying;
}

}  // namespace

// A planted case is mended by the number 0.
int main(int argc, char** argv) {
  return run_scenario(
      {{"work", work},
       {"fill_and_copy", fill_and_copy},
       {"events", events},
       {"failures", failures},
       {"stuck_until_killed", stuck_until_killed},
       {"device_idle", [](uint64_t faulty) { plant(device_idle, faulty == 0); }},
       {"launch_bound", [](uint64_t faulty) { plant(launch_bound, faulty == 0); }},
       {"transfer_bound", [](uint64_t faulty) { plant(transfer_bound, faulty == 0); }}},
      argc, argv);
}
