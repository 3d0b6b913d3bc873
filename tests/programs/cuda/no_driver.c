/* Asks NVIDIA's real runtime for a device, with NVIDIA's real CUPTI loaded. Then it starts the
   injected library itself, as a driver would. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  if (argc != 3 || dlopen(argv[2], RTLD_NOW) == NULL) return 2;
  int (*count_devices)(int*) = dlsym(dlopen(argv[1], RTLD_NOW), "cudaGetDeviceCount");
  int devices = 0;
  printf("%d\n", count_devices(&devices));

  const char* injected = getenv("CUDA_INJECTION64_PATH");
  if (injected == NULL) return 0;
  int (*start)(void) = dlsym(dlopen(injected, RTLD_NOW), "InitializeInjection");
  return start() == 1 ? 0 : 1;
}
