/* uneven MILLISECONDS...: in each of 50 steps every rank sleeps for its own time, and all meet. */

#include <mpi.h>
#include <stdlib.h>
#include <time.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const struct timespec work = {0, 1000000 * atol(argv[1 + rank])};
  for (int step = 0; step < 50; ++step) {
    nanosleep(&work, NULL);
    int highest = rank;
    MPI_Allreduce(MPI_IN_PLACE, &highest, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  }
  return MPI_Finalize();
}
