/* In each of 5 rounds, rank R sends R + 1 integers to the next. Rank 1 is slow. */

#include <mpi.h>
#include <unistd.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm backwards = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &backwards);
  int out[64] = {0};
  int in[64];
  MPI_Barrier(MPI_COMM_WORLD);
  for (int round = 0; round < 5; ++round) {
    if (rank == 1) usleep(40000);
    MPI_Sendrecv(out, rank + 1, MPI_INT, (rank + 1) % size, 7, in, 64, MPI_INT, MPI_ANY_SOURCE, 7,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  MPI_Bcast(out, 3, MPI_INT, 0, backwards);
  return MPI_Finalize();
}
