// Launches empty kernels on the first OpenCL device, with profiling on, and waits after each batch.
// Prints as JSON what the launches after the first tenth cost, and the peak of its memory.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <cstdlib>

#include "peak_memory.h"
#include "timed_loop.h"

namespace {

void check(cl_int status) {
  if (status == CL_SUCCESS) return;
  std::fprintf(stderr, "OpenCL failed with %d\n", status);
  std::exit(1);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fprintf(stderr, "usage: %s LAUNCHES BATCH\n", argv[0]);
    return 2;
  }
  const uint64_t total = std::stoull(argv[1]), batch = std::stoull(argv[2]), warm_up = total / 10;
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue =
      clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, nullptr);
  const char* source = "kernel void empty() {}";
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  check(clBuildProgram(program, 1, &device, "", nullptr, nullptr));
  cl_kernel kernel = clCreateKernel(program, "empty", nullptr);

  const auto launch = [&](uint64_t count) {
    constexpr size_t kOne = 1;
    for (uint64_t done = 1; done <= count; ++done) {
      check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &kOne, &kOne, 0, nullptr, nullptr));
      if (done % batch == 0 || done == count) check(clFinish(queue));
    }
  };
  launch(warm_up);
  const int64_t began = now_ns(CLOCK_MONOTONIC), cpu_began = now_ns(CLOCK_PROCESS_CPUTIME_ID);
  launch(total - warm_up);
  const auto each = [&](int64_t ns) {
    return static_cast<double>(ns) / static_cast<double>(total - warm_up);
  };
  const double wall_ns = each(now_ns(CLOCK_MONOTONIC) - began);
  const double cpu_ns = each(now_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_began);
  std::printf("{\"wall_ns\": %.1f, \"cpu_ns\": %.1f, \"peak_kib\": %ld}\n", wall_ns, cpu_ns,
              peak_kib());
}
