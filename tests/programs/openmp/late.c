/* Opens library.c once its own OpenMP has started, and shares a loop there among its threads. */

#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char** argv) {
#pragma omp parallel num_threads(2)
  __asm__ volatile("");
  void* library = dlopen(argv[argc - 1], RTLD_NOW);
  void (*share_loop)(void) = (void (*)(void))dlsym(library, "share_loop");
#pragma omp parallel num_threads(2)
  share_loop();
  printf("%ld\n", *(long*)dlsym(library, "total"));
  return 0;
}
