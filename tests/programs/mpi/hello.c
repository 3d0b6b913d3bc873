#include <mpi.h>

int main(void) {
  int sum = 1;
  MPI_Init(0, 0);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return MPI_Finalize();
}
