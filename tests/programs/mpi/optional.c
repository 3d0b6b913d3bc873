// Uses MPI if the process has it, and says whether it could have had it.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

int MPI_Init(void* argc, void* argv) __attribute__((weak));

int main(void) {
  if (MPI_Init != NULL) return MPI_Init(NULL, NULL);
  puts(dlsym(RTLD_DEFAULT, "MPI_Send") == NULL ? "no MPI" : "half an MPI");
  return 0;
}
