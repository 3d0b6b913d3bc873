// Serial stubs; or with -DPROFILING, a library of an ABI that Furrow does not know.
#include <stdio.h>

int MPI_Init(void* argc, void* argv) {
  (void)argc, (void)argv;
  return puts("stand-in") < 0;
}

#ifdef PROFILING
int PMPI_Init(void* argc, void* argv) __attribute__((alias("MPI_Init")));
#endif
