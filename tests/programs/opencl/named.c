/* Names a device, and two queues of which the second is made once the first is gone. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <nvtx3/nvToolsExtOpenCL.h>

static void nothing(void* unused) {}

int main(void) {
  cl_platform_id platform;
  cl_device_id device;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  nvtxNameClDeviceA(device, "processor");
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  for (int at = 0; at < 2; ++at) {
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    nvtxNameClCommandQueueA(queue, at == 0 ? "solver" : "halo");
    clEnqueueNativeKernel(queue, nothing, NULL, 0, 0, NULL, NULL, 0, NULL, NULL);
    clFinish(queue);
    clReleaseCommandQueue(queue);
  }
  return 0;
}
