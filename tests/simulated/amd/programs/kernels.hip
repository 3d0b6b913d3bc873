// Compiled for gfx90a, alone for the HSA program and as part of the HIP program.
// The simulated GPU goes by a kernel's name: see ../driver/kernels.h.
#include <hip/hip_runtime.h>

#include <cstdint>

__global__ void busy(uint64_t ns) {
  for (uint64_t left = ns; left > 0; --left) __builtin_amdgcn_s_sleep(1);
}

namespace physics {

template <typename T>
__global__ void scale(T* values, T factor) {
  values[blockIdx.x * blockDim.x + threadIdx.x] *= factor;
}

template __global__ void scale<float>(float*, float);

}  // namespace physics

// An array that is indexed at run time lives in scratch memory.
__global__ void spill(int* values, int index) {
  volatile int local[256];
  for (int at = 0; at < 256; ++at) local[at] = values[at];
  values[0] = local[index];
}
