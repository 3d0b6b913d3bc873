// On two ranks: a large and a small non-blocking message each way, and a cancelled receive.

#include <mpi.h>

enum { kLarge = 1 << 20 };
static char out[kLarge];
static char in[kLarge + 1];

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Request requests[4];
  MPI_Irecv(in, kLarge, MPI_CHAR, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &requests[0]);
  MPI_Recv_init(in + kLarge, 1, MPI_CHAR, 1 - rank, 2, MPI_COMM_WORLD, &requests[1]);
  MPI_Start(&requests[1]);
  MPI_Isend(out, kLarge, MPI_CHAR, 1 - rank, 1, MPI_COMM_WORLD, &requests[2]);
  MPI_Isend(out, 1, MPI_CHAR, 1 - rank, 2, MPI_COMM_WORLD, &requests[3]);
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
  MPI_Request_free(&requests[1]);

  MPI_Irecv(in, 1, MPI_CHAR, 1 - rank, 3, MPI_COMM_WORLD, &requests[0]);
  MPI_Cancel(&requests[0]);
  MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
  return MPI_Finalize();
}
