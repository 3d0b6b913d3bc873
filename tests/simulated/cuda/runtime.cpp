// Stands for libcudart, which needs parts of the real driver that are not public.
#include "machine.h"

namespace {

using simulated::Work;

// The runtime starts the driver inside the first call, and has the same numbers for errors.
template <typename Body>
auto started(Body body) {
  return [body] {
    CUresult result = cuInit(0);
    if constexpr (std::is_void_v<decltype(body())>) {
      if (result == CUDA_SUCCESS) body();
    } else if (result == CUDA_SUCCESS) {
      result = body();
    }
    return static_cast<cudaError_t>(result);
  };
}

#define RUNTIME_CALL(name, statement, ...) \
  SIMULATED_CALL(RUNTIME, name, started([&] { return statement; }), __VA_ARGS__)

// NVIDIA has no struct for a function with no parameters.
cudaError_t wait_for_all_in(CUpti_CallbackId id) {
  return simulated::announced(CUPTI_CB_DOMAIN_RUNTIME_API, id, nullptr,
                              started(simulated::wait_for_all));
}

CUdeviceptr* as_device(void** address) { return reinterpret_cast<CUdeviceptr*>(address); }

Work copy_of(CUpti_ActivityKind kind, CUpti_ActivityMemcpyKind direction, size_t bytes) {
  constexpr size_t kBytesPerNs = 10;
  return {.kind = kind,
          .duration_ns = 1000 + bytes / kBytesPerNs,
          .bytes = bytes,
          .direction = direction};
}

}  // namespace

cudaError_t cudaGetDeviceCount(int* count) {
  RUNTIME_CALL(cudaGetDeviceCount_v3020, cuDeviceGetCount(count), count);
}

extern "C" void** __cudaRegisterFatBinary(void* code) {
  return simulated::announced(CUPTI_CB_DOMAIN_RUNTIME_API,
                              CUPTI_RUNTIME_TRACE_CBID___cudaRegisterFatBinary_v13000, nullptr,
                              [code] { return static_cast<void**>(code); });
}

cudaError_t cudaDeviceSynchronize() {
  return wait_for_all_in(CUPTI_RUNTIME_TRACE_CBID_cudaDeviceSynchronize_v3020);
}

cudaError_t cudaDeviceReset() {
  return wait_for_all_in(CUPTI_RUNTIME_TRACE_CBID_cudaDeviceReset_v3020);
}

cudaError_t cudaMalloc(void** address, size_t bytes) {
  RUNTIME_CALL(cudaMalloc_v3020, cuMemAlloc(as_device(address), bytes), address, bytes);
}

cudaError_t cudaMallocPitch(void** address, size_t* pitch, size_t width, size_t height) {
  RUNTIME_CALL(cudaMallocPitch_v3020, cuMemAllocPitch(as_device(address), pitch, width, height, 4),
               address, pitch, width, height);
}

cudaError_t cudaMallocHost(void** address, size_t bytes) {
  RUNTIME_CALL(cudaMallocHost_v3020, cuMemHostAlloc(address, bytes, 0), address, bytes);
}

cudaError_t cudaFree(void* address) {
  RUNTIME_CALL(cudaFree_v3020, cuMemFree(reinterpret_cast<CUdeviceptr>(address)), address);
}

cudaError_t cudaFreeHost(void* address) {
  RUNTIME_CALL(cudaFreeHost_v3020, cuMemFreeHost(address), address);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  const Work copy = copy_of(CUPTI_ACTIVITY_KIND_MEMCPY,
                            kind == cudaMemcpyHostToDevice   ? CUPTI_ACTIVITY_MEMCPY_KIND_HTOD
                            : kind == cudaMemcpyDeviceToHost ? CUPTI_ACTIVITY_MEMCPY_KIND_DTOH
                                                             : CUPTI_ACTIVITY_MEMCPY_KIND_DTOD,
                            bytes);
  RUNTIME_CALL(cudaMemcpyAsync_v3020, simulated::submit(stream, copy), to, from, bytes, kind,
               stream);
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                           size_t bytes) {
  Work copy = copy_of(CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_MEMCPY_KIND_PTOP, bytes);
  copy.source_device = static_cast<uint32_t>(from_device);
  copy.destination_device = static_cast<uint32_t>(to_device);
  RUNTIME_CALL(cudaMemcpyPeer_v4000, simulated::submit(nullptr, copy), to, to_device, from,
               from_device, bytes);
}

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** args,
                             size_t shared_bytes, cudaStream_t stream) {
  RUNTIME_CALL(cudaLaunchKernel_v7000,
               cuLaunchKernel(static_cast<CUfunction>(const_cast<void*>(function)), grid.x, grid.y,
                              grid.z, block.x, block.y, block.z,
                              static_cast<unsigned>(shared_bytes), stream, args, nullptr),
               function, grid, block, args, shared_bytes, stream);
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  RUNTIME_CALL(cudaStreamCreate_v3020, void(*stream = simulated::create_stream()), stream);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  RUNTIME_CALL(cudaStreamDestroy_v5050, simulated::destroy_stream(stream), stream);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  RUNTIME_CALL(cudaStreamSynchronize_v3020, simulated::wait_for(stream), stream);
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  RUNTIME_CALL(cudaStreamBeginCapture_v10000, simulated::begin_capture(stream), stream, mode);
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  RUNTIME_CALL(cudaStreamEndCapture_v10000,
               void(*graph = reinterpret_cast<cudaGraph_t>(simulated::end_capture(stream))), stream,
               graph);
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* runnable, cudaGraph_t graph,
                                          unsigned long long flags) {
  RUNTIME_CALL(cudaGraphInstantiateWithFlags_v11040,
               void(*runnable = reinterpret_cast<cudaGraphExec_t>(graph)), runnable, graph, flags);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graph, cudaStream_t stream) {
  const auto submit_all = [&] {
    for (const Work& work : *reinterpret_cast<std::vector<Work>*>(graph))
      simulated::submit(stream, work);
  };
  RUNTIME_CALL(cudaGraphLaunch_v10000, submit_all(), graph, stream);
}
