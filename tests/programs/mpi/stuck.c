/* Rank 2 keeps the others at a barrier until there is a file named "go". */

#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 2) {
    puts("stuck");
    fflush(stdout);
    while (access("go", F_OK) != 0) usleep(10000);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Finalize();
}
