// ring STEPS MILLISECONDS [abort|crash]
//
// Each step is a mark, and with WITH_MPI a message to each neighbour. The mark's name and the next
// one's hold the kernel's own time just before and just after it. At the end rank 1 may fail, while
// the others wait for it.
#define _GNU_SOURCE
#include <rocprofiler-sdk-roctx/roctx.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

static void mark_true_time(const char* what) {
  struct timespec now;
  syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
  char name[64];
  snprintf(name, sizeof name, "%s %lld", what, now.tv_sec * 1000000000LL + now.tv_nsec);
  roctxMarkA(name);
}

int main(int argc, char** argv) {
#ifdef WITH_MPI
  int rank = 0;
  int size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
#endif
  roctxRangePushA("steps");
  for (int step = 0; step < atoi(argv[1]); ++step) {
    mark_true_time("after");
    mark_true_time("before");
#ifdef WITH_MPI
    for (int way = 0; way < 2; ++way) {
      const int ahead = way == 0 ? 1 : size - 1;
      int got = 0;
      MPI_Sendrecv(&step, 1, MPI_INT, (rank + ahead) % size, way, &got, 1, MPI_INT,
                   (rank + size - ahead) % size, way, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
#endif
    usleep(1000 * (unsigned)atoi(argv[2]));
  }
  roctxRangePop();
#ifdef WITH_MPI
  MPI_Barrier(MPI_COMM_WORLD);
  if (argc > 3 && rank == 1) {
    if (strcmp(argv[3], "abort") == 0) MPI_Abort(MPI_COMM_WORLD, 7);
    signal(SIGSEGV, SIG_DFL);
    raise(SIGSEGV);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
#endif
  return 0;
}
