// One thread or rank works, and the other waits for it at a barrier.
#include <time.h>
#ifdef _OPENMP
#include <omp.h>
#else
#include <mpi.h>
#endif

void work(void) {
  struct timespec start, now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
  do {
    for (volatile int turn = 0; turn < 100000; ++turn) continue;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  } while ((now.tv_sec - start.tv_sec) * 1000000000 + now.tv_nsec - start.tv_nsec < 300000000);
}

#ifdef _OPENMP
void await_partner(void) {
#pragma omp barrier
}

int main(void) {
#pragma omp parallel num_threads(2)
  {
    if (omp_get_thread_num() == 0) work();
    await_partner();
  }
}
#else
// MPI calls it, but it is work all the same.
void combine(void* in, void* out, int* count, MPI_Datatype* type) { work(); }

void await_partner(void) { MPI_Barrier(MPI_COMM_WORLD); }

int main(void) {
  int rank, sum;
  MPI_Op operation;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) work();
  await_partner();
  MPI_Op_create(combine, 1, &operation);
  MPI_Reduce(&rank, &sum, 1, MPI_INT, operation, 0, MPI_COMM_WORLD);
  MPI_Finalize();
}
#endif
