/* Each rank prints the variables that are named, and whether it has libresolv, which only the
 * user's LD_PRELOAD brings. The last rank exits with STATUS. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int count, char** names) {
  const int is_preloaded = dlopen("libresolv.so.2", RTLD_LAZY | RTLD_NOLOAD) != NULL;
  int rank = 0, size = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  char line[1024];
  int length = sprintf(line, "%d", rank);
  for (int at = 1; at < count; ++at) {
    if (getenv(names[at]) != NULL) length += sprintf(line + length, " %s", getenv(names[at]));
  }
  printf("%s%s\n", line, is_preloaded ? " preloaded" : "");
  fflush(stdout);

  MPI_Finalize();
  return rank == size - 1 && getenv("STATUS") != NULL ? atoi(getenv("STATUS")) : 0;
}
