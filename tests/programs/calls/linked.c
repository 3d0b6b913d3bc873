/* Reaches HIP and RCCL in each way that the loader has. */
#include <dlfcn.h>
#include <stdio.h>

int hipDeviceSynchronize(void);
int hipGetLastError(void);
int hipDeviceReset(void);
int ncclGroupEnd(void);
void inner_calls(void);

int (*const in_constant_data)(void) = hipGetLastError;

__attribute__((constructor)) static void before_main(void) { hipDeviceReset(); }

int main(void) {
  int (*volatile taken)(void) = hipGetLastError;
  int (*const* volatile stored)(void) = &in_constant_data;
  hipDeviceSynchronize();
  taken();
  (*stored)();
  ((int (*)(void))dlsym(RTLD_NEXT, "hipCtxSynchronize"))();
  ncclGroupEnd();
  inner_calls();
  printf("equal %d\n", taken == *stored);
}
